"""Findings as HTML and figures."""
