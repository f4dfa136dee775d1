"""Applying a saved model to many notes."""

from chartmark.extraction.batches import Extraction
from chartmark.extraction.local import run_locally
from chartmark.extraction.output import Target
from chartmark.extraction.running import Extracted, run

__all__ = ["Extracted", "Extraction", "Target", "run", "run_locally"]
