"""The corpus and the model, each as one file for a browser to save."""

import shutil
from pathlib import Path

from chartmark import formats
from chartmark.api.export import export
from chartmark.formats.common.sidecar import fold_in_project
from chartmark.project.current_model import write_current
from chartmark.project.exports import Written
from chartmark.project.model_archives import zip_folder
from chartmark.store import Store


def corpus_file(project: Path, to: str, folder: Path) -> tuple[Path, Written]:
    """Export into `folder`, as a zip where the format gives more than one file."""
    chosen, name, draft = formats.FORMATS[to], f"{project.stem}-{to}", folder / "draft"
    draft.mkdir()
    dest = draft / (name if chosen.folder else project.stem + chosen.suffixes[0])
    written = export(project, dest, to)
    if to == "jsonl":
        fold_in_project(dest)  # One file is simpler to keep, and to give to a script.
    if not chosen.folder and list(draft.iterdir()) == [dest]:
        return dest, written
    archive = shutil.make_archive(str(folder / name), "zip", draft)
    shutil.rmtree(draft)
    return Path(archive), written


def model_file(store: Store, folder: Path) -> Path:
    """The current model as a zip."""
    model = write_current(store, folder / "model")
    name = "final-model" if model.kind == "final" else f"model-{model.name}"
    path = folder / f"{store.path.stem}-{name}.zip"
    with path.open("wb") as file:
        zip_folder(folder / "model", file)
    shutil.rmtree(folder / "model")
    return path
