"""Creating a destination all at once, for its owner only, without harming what is there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chartmark.core import ChartmarkError
from chartmark.runtime.temporary import is_private_folder, private_folder, sweep


def check_destination(
    dest: Path, *, folder: bool, overwrite: bool = False, source: Path | None = None
) -> None:
    """Refuse a destination of the wrong kind, one that holds something, or the source itself."""
    sweep(dest)
    if not dest.exists():
        if not (parent := next(p for p in dest.absolute().parents if p.exists())).is_dir():
            raise ChartmarkError(f"Cannot create {dest}, because {parent} is a file.")
        return
    if not (dest.is_dir() if folder else dest.is_file()):
        kind = "folder" if folder else "file"
        raise ChartmarkError(f"{dest} exists and is not a {kind}. Name a {kind} to create.")
    if is_empty(dest):
        return
    if source is not None and (_within(dest, source) or _within(source, dest)):
        raise ChartmarkError(f"Writing {dest} could replace the source. Choose another name.")
    if not overwrite:
        holds = "already holds files" if folder else "already exists"
        raise ChartmarkError(f"{dest} {holds}. Choose another name, or pass --overwrite.")


def is_empty(path: Path) -> bool:
    return all(map(is_private_folder, path.iterdir())) if path.is_dir() else not path.stat().st_size


def _within(path: Path, other: Path) -> bool:
    path = path.resolve()
    return other.exists() and any(p.exists() and p.samefile(other) for p in (path, *path.parents))


@contextmanager
def staged(target: Path, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """Where to make a file or a folder, which becomes the target if all goes well.

    A folder's files go into one that exists. The `stale` files go, unless they were made anew.
    """
    with private_folder(target) as stage:
        yield (draft := stage / "draft")
        inside = [(path, target / path.name) for path in sorted(draft.glob("*"))]
        moves = inside if draft.is_dir() and target.exists() else [(draft, target)]
        publish(moves, sorted(set(stale).difference(new for _, new in inside)), stage)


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
