"""Find credentials in the text of a command."""
