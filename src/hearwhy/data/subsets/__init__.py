"""Parts of a corpus: the train, dev and test rows that it names, and the rows and classes that a user picks."""
