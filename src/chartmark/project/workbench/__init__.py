"""Annotating a project: its queues, suggestions, edits, and the training that runs beside them."""
