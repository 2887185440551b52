"""A workflow's cases: their requests, the ways to send them, and the verdict on each answer."""
