"""`backup`: a copy of a project."""

from pathlib import Path

from chartmark.core import UsageError
from chartmark.runtime import StrPath
from chartmark.runtime.outputs import check_destination, staged
from chartmark.store import Store
from chartmark.store.database import journals


def backup(project: StrPath, dest: StrPath, *, overwrite: bool = False) -> None:
    """Copy a project to one new file, which is itself a project. Safe while it is in use."""
    target = Path(dest)
    check_destination(target, folder=False, overwrite=overwrite, source=Path(project))
    if journals(target)[0].exists():
        raise UsageError(f"{target} is in use, or was not closed properly. Choose another name.")
    with Store(Path(project)) as store, staged(target, journals(target)) as draft:
        store.copy_to(draft)
