"""`sql`: its fields, its connections, and the drivers of three databases."""
