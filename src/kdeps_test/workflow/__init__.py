"""Workflow cases: load a kdeps project, serve it in-process and judge its answers."""
