"""Manifests and folders, read into recordings."""
