"""What programs launch, and where they take code. Each family of programs is a module with a table."""
