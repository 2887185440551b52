"""Local models: find or fetch one, and start a server for it."""
