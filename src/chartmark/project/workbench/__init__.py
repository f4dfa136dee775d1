"""Annotating a project: its queues, suggestions, edits, and the training that runs beside them."""

from chartmark.project.workbench.bench import Workbench

__all__ = ["Workbench"]
