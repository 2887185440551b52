"""What a Bash command line would run and touch, found without running it."""
