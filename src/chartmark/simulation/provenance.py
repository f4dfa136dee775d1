"""What decides a study's result: the versions, the options and the data."""

import hashlib
import json
import platform
from collections.abc import Iterable
from dataclasses import asdict
from importlib import metadata
from typing import Any, Final

from chartmark.core import Document
from chartmark.core.options import validate
from chartmark.core.records import document_to_record
from chartmark.models.recipe import OPTION_FIELDS, option_kinds
from chartmark.runtime.plugins import plugin_files
from chartmark.simulation.experiment import Experiment

_PACKAGES: Final = ("chartmark", "numpy", "numba", "scikit-learn", "spacy", "torch", "transformers")


def digest(values: Iterable[object]) -> str:
    found = hashlib.sha256()
    for value in values:
        found.update(json.dumps(value, sort_keys=True, default=str).encode())
    return found.hexdigest()


def data_digest(notes: Iterable[Document]) -> str:
    """Of the text and annotations as they were read, so the file's format does not matter."""
    return digest(map(document_to_record, notes))


def versions() -> dict[str, str]:
    """Of Python and the libraries that are installed, and a hash of each plug-in."""
    found = {"python": platform.python_version()}
    found |= {name: d.version for name in _PACKAGES for d in metadata.distributions(name=name)}
    return found | {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in plugin_files()}


def model_options(experiment: Experiment, model: str) -> dict[str, Any]:
    """Every option of each layer that the model learns, defaults included."""
    recipe = experiment.recipe(model)
    return {
        layer: validate(kind, getattr(recipe, OPTION_FIELDS[layer])).model_dump()
        for layer, kind in option_kinds(recipe.entities, recipe.relations).items()
        if getattr(recipe, layer)
    }


def options(experiment: Experiment) -> dict[str, Any]:
    return {
        "experiment": asdict(experiment),
        "options": {
            model: model_options(experiment, model)
            | {
                "strategies": {
                    name: experiment.strategy_options(model, name).model_dump()
                    for name in experiment.strategies
                }
            }
            for model in experiment.models
        },
    }
