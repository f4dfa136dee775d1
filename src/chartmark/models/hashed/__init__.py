"""Hashed features and the linear classifier over them, shared by the `fast` models."""
