"""From paths to suites."""
