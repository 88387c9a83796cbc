"""What is done with a finished study: its model on another corpus, its embeddings, and its stored results."""
