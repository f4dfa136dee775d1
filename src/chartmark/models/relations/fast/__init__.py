"""The `fast` relation model: a sparse linear classifier over hashed features."""
