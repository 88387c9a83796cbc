"""What a network sees of a recording, on true axes."""
