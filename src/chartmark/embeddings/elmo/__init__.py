"""A bidirectional language model after ELMo (Peters et al. 2018), small enough for a laptop."""

from chartmark.embeddings.elmo.model import LanguageModel

__all__ = ["LanguageModel"]
