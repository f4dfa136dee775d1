"""Active learning: what to ask next, when to stop, and which answers are likely mistakes."""

from typing import Literal

Unit = Literal["pair", "passage", "note"]
