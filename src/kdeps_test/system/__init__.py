"""Processes, signals, git and files: what we ask of the machine."""
