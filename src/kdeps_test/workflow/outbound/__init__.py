"""The one seam that all outgoing HTTP passes, and the stubs and recordings that attach to it."""
