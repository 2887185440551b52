"""`init`: starter cases and a GitHub workflow for a repository that has none."""
