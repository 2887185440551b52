"""One module for each way of showing a run. Reporters format; they never decide."""
