"""The engine: which resources a request runs, in what order and with what state, and why it ended as it did."""
