"""`chat`: its fields, its conversation with a model, and the protocols of the backends."""
