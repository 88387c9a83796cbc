"""Torch modules, from named tensors to scores."""
