"""The app's addresses, in one module for each thing that they are about."""
