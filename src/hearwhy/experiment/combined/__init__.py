"""One decision for each person, from their tasks side by side."""
