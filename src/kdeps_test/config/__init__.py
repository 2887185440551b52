"""Options and settings: what the user asked of a run."""
