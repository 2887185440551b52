"""The paths that a command may touch. Nearly every argument counts as one, since any program may open it."""
