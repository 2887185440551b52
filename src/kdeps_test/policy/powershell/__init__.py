"""What a PowerShell command line would run and touch, found without running it."""
