"""Folds, fitting and metrics."""
