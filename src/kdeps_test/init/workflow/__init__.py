"""Starter cases for a workflow that has none."""
