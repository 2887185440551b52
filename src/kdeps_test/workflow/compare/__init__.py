"""What a change does to a workflow, found by running the cases of both revisions on both."""
