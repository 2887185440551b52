"""`init`: starter cases and a GitHub workflow for a repository that has none."""

REVIEW = "Generated cases record today's behaviour, right or wrong, so they need a person's review."
COMMENT = ("# Written by `kdeps-test init`.", f"# {REVIEW}")
