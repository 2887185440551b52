"""The user's own kdeps as the engine: started for one suite, with our stubs and recordings in front of it."""
