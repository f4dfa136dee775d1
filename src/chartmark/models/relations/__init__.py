"""Relation models: each classifies candidate pairs of given entities."""

from functools import partial

from chartmark.models.relations.base import PairClassifier, RelationModel, RelationOptions, sampler
from chartmark.models.relations.merged import Make, per_distance, per_type
from chartmark.models.relations.type_rule import TypeRule
from chartmark.runtime.plugins import Registry
from chartmark.text import PairClasses

RELATION_MODELS: Registry[type[RelationModel]] = Registry(
    "relation model",
    {
        "fast": "chartmark.models.relations.fast.model:FastRelations",
        "forest": "chartmark.models.relations.forest.model:ForestRelations",
        "bilstm": "chartmark.models.relations.bilstm.model:BilstmRelations",
        "transformer": "chartmark.models.relations.transformer.model:TransformerRelations",
    },
)


def arranged(
    kind: type[RelationModel], classes: PairClasses, options: RelationOptions, seed: int
) -> PairClassifier:
    """One model of this kind or several, as the options that all relation models share ask."""

    def single(own: PairClasses) -> PairClassifier:
        return kind(own, options, seed)

    make: Make = partial(per_distance, make=single) if options.distance_specific else single
    if options.labelling == "binary":
        return TypeRule(classes, make)
    return per_type(classes, make) if options.labelling == "per-type" else make(classes)


__all__ = [
    "RELATION_MODELS",
    "PairClassifier",
    "RelationModel",
    "RelationOptions",
    "arranged",
    "sampler",
]
