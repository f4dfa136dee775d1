"""Values, the schema and errors. What this file imports needs the standard library only."""

from chartmark.core.annotations import (
    FALSE,
    LAYERS,
    TRUE,
    Entity,
    EntityKey,
    Judgement,
    Relation,
    Review,
    Span,
    includes,
    merge_spans,
    widen,
)
from chartmark.core.document import MAX_NOTE_LENGTH, SPLITS, Document, Split
from chartmark.core.errors import (
    ChartmarkError,
    InputError,
    InvalidValueError,
    UsageError,
    unknown_name,
)
from chartmark.core.loss import LossReport
from chartmark.core.progress import Progress, silent
from chartmark.core.schema import AttributeType, EntityType, RelationType, Schema, infer_schema

__all__ = [
    "FALSE",
    "LAYERS",
    "MAX_NOTE_LENGTH",
    "SPLITS",
    "TRUE",
    "AttributeType",
    "ChartmarkError",
    "Document",
    "Entity",
    "EntityKey",
    "EntityType",
    "InputError",
    "InvalidValueError",
    "Judgement",
    "LossReport",
    "Progress",
    "Relation",
    "RelationType",
    "Review",
    "Schema",
    "Span",
    "Split",
    "UsageError",
    "includes",
    "infer_schema",
    "merge_spans",
    "silent",
    "unknown_name",
    "widen",
]
