"""From a transcript to words and phones in time."""
