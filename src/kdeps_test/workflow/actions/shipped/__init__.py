"""Calling the components that come with later kdeps, and those of them that replace no resource type."""
