"""The heads that are fitted in one step: over frozen encoders, and over measures or features."""
