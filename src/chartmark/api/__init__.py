"""The library: one module for each command, named after it."""
