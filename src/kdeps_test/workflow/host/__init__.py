"""What one workflow has of the machine: its environment, folder, clock and vault, and the effects that it may have."""
