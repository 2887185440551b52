"""JSON Schemas for editors, made from what the loader itself goes by. No run uses them."""
