"""A model folder as the zip that a project keeps and a browser downloads."""

import io
import json
import math
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from chartmark.core import ChartmarkError
from chartmark.models import Pipeline, load_pipeline, save_pipeline
from chartmark.models.recipe import option_kinds
from chartmark.neural.options import TrainingOptions
from chartmark.runtime.temporary import nameless_file, private_folder
from chartmark.store import Connection, models

MAX_MODEL_BYTES = 900_000_000
_IN_MEMORY = 64 << 20
"""The live model is loaded after each retraining, so its zip should not go to the disk again."""


def zip_folder(folder: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(folder))


def pack_model(pipeline: Pipeline, project: Path, *, terms: bool = True) -> bytes:
    with private_folder(project) as folder:
        save_pipeline(pipeline, folder / "model", terms=terms)
        zip_folder(folder / "model", buffer := io.BytesIO())
    return buffer.getvalue()


def unzip_stored(db: Connection, kind: models.Kind, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with nameless_file(folder, in_memory=_IN_MEMORY) as file:
        models.copy(db, kind, file)
        _unzip(file, folder, math.inf if kind == "final" else MAX_MODEL_BYTES)


def stored_pipeline(db: Connection, kind: models.Kind, project: Path) -> Pipeline:
    with private_folder(project) as folder:
        unzip_stored(db, kind, folder)
        return load_live(folder)


def uploaded_pipeline(zipped: Path, project: Path) -> Pipeline:
    """The model may lie at any depth in the zip."""
    _check_size(zipped.stat().st_size, MAX_MODEL_BYTES)
    with private_folder(project) as folder, zipped.open("rb") as file:
        _unzip(file, folder, MAX_MODEL_BYTES)
        configs = sorted(folder.rglob("config.json"), key=lambda path: len(path.parts))
        if not configs:
            raise ChartmarkError("This zip holds no model folder: it has no config.json.")
        return load_live(configs[0].parent)


def _check_size(size: int, most: float) -> None:
    if size > most:
        raise ChartmarkError(f"This model is over {most:,} bytes.")


def _unzip(file: IO[bytes], folder: Path, most: float) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), most)
            archive.extractall(folder)
    except zipfile.BadZipFile:
        raise ChartmarkError("This is not a zip of a model folder.") from None


def load_live(folder: Path) -> Pipeline:
    """Load a model that is to make suggestions. A neural one is refused before it loads."""
    # `load_pipeline` has the words for a folder that is no model.
    with suppress(OSError, KeyError, TypeError, ValueError):
        recipe = json.loads((folder / "config.json").read_bytes())["recipe"]
        kinds = option_kinds(recipe["entities"], recipe["relations"])
        if any(issubclass(kind, TrainingOptions) for kind in kinds.values()):
            raise ChartmarkError(
                "This is a neural model, which is too slow for suggestions while you annotate. "
                "Give a fast model, or run `chartmark extract` with this one and import its "
                "output as suggestions."
            )
    return load_pipeline(folder)
