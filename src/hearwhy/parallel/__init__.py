"""Spreading work over the processor's cores."""
