"""From paths and options to one result: discovery, settings, worker processes and gates."""
