"""A model on disk: `config.json`, and a folder of arrays for each layer. Nothing is pickled."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Final

from chartmark.core import ChartmarkError, InputError, Schema
from chartmark.core.renaming import Renames
from chartmark.core.schema_file import schema_from_record, schema_to_record
from chartmark.distant import Dictionary
from chartmark.models.adapted import Adapted
from chartmark.models.pipeline import Pipeline
from chartmark.models.recipe import Recipe
from chartmark.runtime.outputs import check_destination, publish
from chartmark.runtime.temporary import private_folder

FORMAT_VERSION: Final = 2
"""Only an adapted model needs 2: its folder holds another, and renames what that finds."""
_CONFIG, _TERMS, _GUIDELINES, _INNER = "config.json", "terms.npz", "guidelines.txt", "model"


def save_pipeline(
    pipeline: Pipeline, folder: Path, *, overwrite: bool = False, terms: bool = True
) -> None:
    """Write the folder whole or not at all, and give the pipeline its version.

    Without `terms` the term lists are left out, for a caller that gives them again after loading.
    """
    check_destination(folder, folder=True, overwrite=overwrite)
    with private_folder(folder) as stage:
        draft = stage / "model"
        draft.mkdir()
        if terms and pipeline.terms:
            pipeline.terms.save(draft / _TERMS)
        if isinstance(pipeline, Adapted):
            save_pipeline(pipeline.inner, draft / _INNER)
            version = _write_adapted(draft, pipeline.schema, pipeline.renames)
        else:
            for name, model in pipeline.layers().items():
                (draft / name).mkdir()
                model.save(draft / name)
            made = {"recipe": asdict(pipeline.recipe), "distance": pipeline.distance}
            made |= {"untaught": pipeline.untaught} if pipeline.untaught else {}
            version = _write_config(draft, 1, made, pipeline.schema)
        write_guidelines(draft, pipeline.guidelines)
        if folder.exists():
            new = sorted(_files_in(draft), key=lambda path: path == Path(_CONFIG))
            old = map(Path, (*_files_of(folder), _GUIDELINES))
            stale = [folder / path for path in old if path not in new]
            publish([(draft / path, folder / path) for path in new], stale, stage)
        else:
            publish([(draft, folder)], [], stage)
    pipeline.version = version


def write_guidelines(folder: Path, guidelines: str) -> None:
    """They are no part of the model's version, since they change nothing that it finds."""
    (folder / _GUIDELINES).unlink(missing_ok=True)
    if guidelines:
        (folder / _GUIDELINES).write_text(guidelines, encoding="utf-8", newline="")


def folder_schema(folder: Path) -> Schema:
    return schema_from_record(json.loads((folder / _CONFIG).read_bytes())["schema"])


def adapt_folder(folder: Path, schema: Schema, renames: Renames) -> None:
    """Make a private copy of a model answer in other labels, without loading it."""
    write_guidelines(folder, "")
    parts = list(folder.iterdir())
    (folder / _INNER).mkdir()
    for path in parts:
        path.rename(folder / _INNER / path.name)
    _write_adapted(folder, schema, renames)


def _write_adapted(folder: Path, schema: Schema, renames: Renames) -> str:
    inner = json.loads((folder / _INNER / _CONFIG).read_bytes())
    made = {"recipe": inner["recipe"], "renames": asdict(renames)}
    return _write_config(folder, FORMAT_VERSION, made, schema)


def _write_config(folder: Path, format_version: int, made: dict[str, Any], schema: Schema) -> str:
    config = {
        "format": "chartmark-model",
        "format_version": format_version,
        **made,
        "schema": schema_to_record(schema),
        "files": {path.as_posix(): _digest(folder / path) for path in _files_in(folder)},
    }
    version = _version(config)
    text = json.dumps({**config, "version": version}, indent=2, ensure_ascii=False)
    (folder / _CONFIG).write_text(text + "\n", encoding="utf-8", newline="\n")
    return version


def _files_in(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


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
        schema, files = schema_from_record(config["schema"]), dict(config["files"])
        if "renames" in config:
            inner = load_pipeline(folder / _INNER)
            pipeline: Pipeline = Adapted(inner, schema, Renames(**config["renames"]))
        else:
            pipeline = Pipeline(schema, Recipe(**config["recipe"]))
            pipeline.distance = int(config["distance"])
            pipeline.untaught = list(config.get("untaught", ()))
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
        raise ChartmarkError(
            f"{folder} is not a trained chartmark model. Name a folder that `chartmark train` made."
        ) from None
    # Compiled code trusts the arrays' shapes, so a damaged file must not get that far.
    for name, digest in files.items():
        if not (folder / name).is_file() or _digest(folder / name) != digest:
            raise InputError(folder / name, None, "Missing or damaged", "Copy the model again")
    for name, model in () if "renames" in config else pipeline.layers().items():
        model.load(folder / name)
    if _TERMS in files:
        pipeline.use_terms(Dictionary.load(folder / _TERMS))
    if (folder / _GUIDELINES).is_file():
        pipeline.guidelines = (folder / _GUIDELINES).read_bytes().decode(errors="replace")
    pipeline.version = version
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
