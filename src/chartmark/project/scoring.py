"""`evaluate`: predictions against gold annotations."""

from chartmark import metrics
from chartmark.core import Progress, silent
from chartmark.formats import ReadOptions
from chartmark.project.sources import SchemaSource, StrPath, load_schema, read


def evaluate(
    gold: StrPath,
    predicted: StrPath,
    *,
    lenient: bool = False,
    seen: StrPath | None = None,
    schema: SchemaSource = None,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> metrics.Evaluation:
    """Score `predicted` against `gold`. `reading` describes the gold and `seen` sources."""
    relations = () if schema is None else load_schema(schema).relations
    return metrics.evaluate(
        read(gold, reading, progress=progress),
        read(predicted, progress=progress),
        lenient=lenient,
        seen=None if seen is None else read(seen, reading, progress=progress),
        symmetric=[relation.name for relation in relations if relation.symmetric],
    )
