"""What the judges of an eval and the guardrails of a chat share."""
