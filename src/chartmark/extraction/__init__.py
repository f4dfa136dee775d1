"""Applying a saved model to many notes."""

from chartmark.extraction.annotating import Job
from chartmark.extraction.local import run_locally
from chartmark.extraction.publishing import Target
from chartmark.extraction.running import Extracted, run

__all__ = ["Extracted", "Job", "Target", "run", "run_locally"]
