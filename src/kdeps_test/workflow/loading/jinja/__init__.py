"""Jinja2 as kdeps renders it. Imported only for a file that needs it."""
