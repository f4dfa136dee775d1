"""Cue lists: the words that put a mention in doubt, in the past, or on someone else."""

from chartmark.clinical.cues.lists import Cues, bundled_cues, parse_cues, read_cues

__all__ = ["Cues", "bundled_cues", "parse_cues", "read_cues"]
