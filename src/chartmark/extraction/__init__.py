"""Applying a saved model to many notes."""

from chartmark.extraction.annotating import Job
from chartmark.extraction.local import every_core, run_locally
from chartmark.extraction.publishing import Target
from chartmark.extraction.running import Extracted, run

__all__ = ["Extracted", "Job", "Target", "every_core", "run", "run_locally"]
