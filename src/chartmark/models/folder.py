"""A model on disk: `config.json`, and a folder of arrays for each layer. Nothing is pickled."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Final

from chartmark.core import ChartmarkError, InputError
from chartmark.core.schema_file import schema_from_record, schema_to_record
from chartmark.distant import Dictionary
from chartmark.formats.destination import check_destination, publish, staging
from chartmark.models.pipeline import Pipeline
from chartmark.models.recipe import Recipe

FORMAT_VERSION: Final = 1
_CONFIG, _TERMS = "config.json", "terms.npz"


def save_pipeline(
    pipeline: Pipeline, folder: Path, *, overwrite: bool = False, terms: bool = True
) -> None:
    """Write the folder whole or not at all, and give the pipeline its version.

    Without `terms` the term lists are left out, for a caller that gives them again after loading.
    """
    check_destination(folder, folder=True, overwrite=overwrite)
    with staging(folder) as stage:
        draft = stage / "model"
        draft.mkdir()
        for name, model in pipeline.layers().items():
            (draft / name).mkdir()
            model.save(draft / name)
        if terms and pipeline.terms:
            pipeline.terms.save(draft / _TERMS)
        files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
        config = {
            "format": "chartmark-model",
            "format_version": FORMAT_VERSION,
            "recipe": asdict(pipeline.recipe),
            "distance": pipeline.distance,
            "schema": schema_to_record(pipeline.schema),
            "files": {path.as_posix(): _digest(draft / path) for path in files},
        }
        version = _version(config)
        text = json.dumps({**config, "version": version}, indent=2, ensure_ascii=False)
        (draft / _CONFIG).write_text(text + "\n", encoding="utf-8", newline="\n")
        if folder.exists():
            new = [*files, Path(_CONFIG)]
            stale = [folder / name for name in _files_of(folder) if Path(name) not in new]
            publish([(draft / path, folder / path) for path in new], stale, stage)
        else:
            publish([(draft, folder)], [], stage)
    pipeline.version = version


def load_pipeline(folder: Path) -> Pipeline:
    path = folder / _CONFIG
    try:
        config = json.loads(path.read_bytes())
        if config["format"] != "chartmark-model":
            raise ValueError
        if config["format_version"] > FORMAT_VERSION:
            raise InputError(path, None, "A newer chartmark wrote this model", "Upgrade to use it")
        version = config.pop("version")
        if version != _version(config):
            raise InputError(path, None, "Changed since it was saved", "Copy the model again")
        pipeline = Pipeline(schema_from_record(config["schema"]), Recipe(**config["recipe"]))
        pipeline.distance, pipeline.version = int(config["distance"]), version
        files = dict(config["files"])
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
        raise ChartmarkError(
            f"{folder} is not a trained chartmark model. Name a folder that `chartmark train` made."
        ) from None
    # Compiled code trusts the arrays' shapes, so a damaged file must not get that far.
    for name, digest in files.items():
        if not (folder / name).is_file() or _digest(folder / name) != digest:
            raise InputError(folder / name, None, "Missing or damaged", "Copy the model again")
    for name, model in pipeline.layers().items():
        model.load(folder / name)
    if _TERMS in files:
        pipeline.use_terms(Dictionary.load(folder / _TERMS))
    return pipeline


def _files_of(folder: Path) -> list[str]:
    """The files of the model that the folder holds now, if it holds one."""
    try:
        names = json.loads((folder / _CONFIG).read_bytes())["files"]
    except (OSError, KeyError, TypeError, ValueError):
        return []
    inside = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    return [name for name in names if name in inside]


def _version(config: object) -> str:
    return hashlib.sha256(json.dumps(config).encode()).hexdigest()[:12]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
