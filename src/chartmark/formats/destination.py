"""Creating a destination all at once, for its owner only, without harming what is there."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chartmark.core import ChartmarkError


def check_destination(
    dest: Path, *, folder: bool, overwrite: bool = False, source: Path | None = None
) -> None:
    """Refuse a destination of the wrong kind, one that holds something, or the source itself."""
    if not dest.exists():
        if not (parent := next(p for p in dest.absolute().parents if p.exists())).is_dir():
            raise ChartmarkError(f"Cannot create {dest}, because {parent} is a file.")
        return
    if not (dest.is_dir() if folder else dest.is_file()):
        kind = "folder" if folder else "file"
        raise ChartmarkError(f"{dest} exists and is not a {kind}. Name a {kind} to create.")
    if not (any(dest.iterdir()) if folder else dest.stat().st_size):
        return
    if source is not None and (_within(dest, source) or _within(source, dest)):
        raise ChartmarkError(f"Writing {dest} could replace the source. Choose another name.")
    if not overwrite:
        holds = "already holds files" if folder else "already exists"
        raise ChartmarkError(f"{dest} {holds}. Choose another name, or pass --overwrite.")


def _within(path: Path, other: Path) -> bool:
    path = path.resolve()
    return other.exists() and any(p.exists() and p.samefile(other) for p in (path, *path.parents))


@contextmanager
def staging(dest: Path) -> Iterator[Path]:
    """A private, hidden folder on the destination's disk, removed afterwards."""
    nearest = next(path for path in (dest, *dest.parents) if path.is_dir())
    stage = Path(tempfile.mkdtemp(prefix=stage_prefix(dest), dir=nearest))
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def stage_prefix(dest: Path) -> str:
    """How the names of a destination's temporary folders begin."""
    return f".chartmark-{hashlib.sha256(os.fsencode(dest)).hexdigest()[:8]}-"


def remove_stages(dest: Path) -> None:
    """Remove what a killed writer left. The caller must be the destination's only writer."""
    for folder in (dest, dest.parent):
        for stage in folder.glob(f"{stage_prefix(dest)}*"):
            shutil.rmtree(stage)


def publish(moves: Iterable[tuple[Path, Path]], stale: Iterable[Path], stage: Path) -> None:
    """Move staged files or folders into place and remove stale files, or change nothing."""
    done: list[tuple[Path, Path]] = []

    def move(old: Path, new: Path) -> None:
        old.replace(new)
        done.append((old, new))

    def set_aside(path: Path) -> None:
        if path.is_dir():
            raise ChartmarkError(f"{path} is a folder, where a file must go. Move it away.")
        if os.path.lexists(path):
            move(path, stage / f"replaced-{len(done)}")

    try:
        for staged, target in moves:
            _make_private(staged)
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            set_aside(target)
            move(staged, target)
        for path in stale:
            set_aside(path)
    except BaseException:
        for old, new in reversed(done):
            new.replace(old)
        raise


def _make_private(path: Path) -> None:
    is_folder = path.is_dir()
    path.chmod(0o700 if is_folder else 0o600)
    for child in path.iterdir() if is_folder else ():
        _make_private(child)
