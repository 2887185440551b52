"""What a change of a policy does to real work: the calls in CyberBoar's audit log, or else everyday actions."""
