"""Which policies each cases file tests."""
