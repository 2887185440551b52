"""YAML files read with positions and limits, and checked against our schemas."""
