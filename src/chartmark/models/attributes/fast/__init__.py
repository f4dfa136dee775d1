"""The `fast` attribute model."""
