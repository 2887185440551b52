"""Policy cases: load a CyberBoar policy and decide actions as its engine does."""
