"""Word vectors and language models: learning them from unlabelled text, and loading them."""

from chartmark.embeddings.folder import Embeddings, load_embeddings
from chartmark.embeddings.vectors import Vectors

__all__ = ["Embeddings", "Vectors", "load_embeddings"]
