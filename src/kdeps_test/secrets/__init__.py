"""What counts as a secret, and how one is removed from a text."""
