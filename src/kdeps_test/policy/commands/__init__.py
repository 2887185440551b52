"""What the analysis of every shell shares: programs, their options, and the files that they name."""
