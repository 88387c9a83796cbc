"""Value types and errors."""
