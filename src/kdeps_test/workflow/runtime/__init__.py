"""What a running workflow owns: its environment, folder, clock and outgoing calls."""
