"""How a study was validated: its folds, its repeats, and the call that it can be run again from."""
