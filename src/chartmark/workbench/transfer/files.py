"""Files on their way from or to a browser, each set in a private folder beside the project."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Final

from chartmark.core import ChartmarkError
from chartmark.runtime.temporary import private_folder
from chartmark.store.notes import NotFoundError

MAX_UPLOAD_BYTES: Final = 20 * 10**9
MAX_UPLOAD_FILES: Final = 500_000

_UNSAFE = re.compile(r"[\\\x00-\x1f]|^\.{0,2}$")
_UNSAFE_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|(?:com|lpt)\d) *(?:\.|$)', re.IGNORECASE
)


class Transfer:
    def __init__(self, project: Path) -> None:
        self.id = secrets.token_hex(16)
        self._stack = ExitStack()
        self.folder = self._stack.enter_context(private_folder(project))
        self.files: list[Path] = []
        self.size, self.busy = 0, False
        self.task, self.done = "", 0
        """What is being done with the files, and to how many notes so far."""
        self.total: int | None = None

    def report(self, task: str, done: int, total: int | None) -> None:
        if task != self.task:
            self.total = total or self.done or None  # Checking has counted the notes.
        self.task, self.done = task, done

    def check_room(self, size: int) -> None:
        if self.size + size > MAX_UPLOAD_BYTES or len(self.files) > MAX_UPLOAD_FILES:
            raise ChartmarkError(
                f"One upload may hold {MAX_UPLOAD_BYTES:,} bytes in {MAX_UPLOAD_FILES:,} files. "
                "Send it in parts, or use `chartmark import`."
            )

    @contextmanager
    def receiving(self, name: str) -> Iterator[IO[bytes]]:
        """A new file for `write` to fill. One that is cut short is not kept."""
        path = self.folder.joinpath(*_parts(name))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("xb")
        except (FileExistsError, NotADirectoryError):
            raise ChartmarkError(f"Two files are named {name!r}. Rename one.") from None
        self.files.append(path)
        try:
            with file:
                yield file
        except BaseException:
            self.files.remove(path)
            path.unlink(missing_ok=True)
            raise

    def write(self, file: IO[bytes], chunk: bytes) -> None:
        self.check_room(len(chunk))
        self.size += file.write(chunk)

    @property
    def source(self) -> Path:
        """The only file, or else the folder of them all."""
        if not self.files:
            raise ChartmarkError("No file was sent. Choose one.")
        return self.files[0] if len(self.files) == 1 else self.folder

    @property
    def file(self) -> Path:
        if self.source == self.folder:
            raise ChartmarkError("Choose one file.")
        return self.source

    @contextmanager
    def in_users_words(self) -> Iterator[None]:
        """Make errors name files as the user knows them."""
        try:
            yield
        except ChartmarkError as error:
            # A model is unpacked in a private folder of its own, so any of them may be named.
            place, inner = re.escape(str(self.folder.parents[1])), self.folder.name
            inside = rf"{place}[/\\]?\.[^/\\]+[/\\]{inner}(?:[/\\]|: )"
            if (message := re.sub(inside, "", str(error))) == str(error):
                raise
            raise ChartmarkError(message) from None

    def close(self) -> None:
        self._stack.close()


def _parts(name: str) -> list[str]:
    parts = name.split("/")
    patterns = (_UNSAFE, _UNSAFE_ON_WINDOWS) if os.name == "nt" else (_UNSAFE,)
    if len(parts) > 50 or any(pattern.search(part) for pattern in patterns for part in parts):
        raise ChartmarkError(f"{name!r} cannot be the name of a file. Rename it, or send a zip.")
    return parts


class Transfers:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._open: dict[str, Transfer] = {}

    def start(self) -> Transfer:
        transfer = Transfer(self._project)
        self._open[transfer.id] = transfer
        return transfer

    def get(self, id: str) -> Transfer:
        if (transfer := self._open.get(id)) is None:
            raise NotFoundError("These files are no longer here. Choose them again.")
        return transfer

    def remove(self, id: str) -> None:
        """Files in use stay, so that closing a tab does not cut an import short."""
        if (transfer := self._open.get(id)) and not transfer.busy:
            self._open.pop(id, None)
            transfer.close()

    @contextmanager
    def using(self, id: str) -> Iterator[Transfer]:
        """The files are removed once used. After a failure they stay, for another try."""
        transfer = self.get(id)
        transfer.busy, transfer.task, transfer.done = True, "", 0
        try:
            with transfer.in_users_words():
                yield transfer
        finally:
            transfer.busy = False
        self.remove(id)

    @contextmanager
    def making(self) -> Iterator[Transfer]:
        """A folder to fill for a download. It is removed if that fails."""
        transfer = self.start()
        try:
            with transfer.in_users_words():
                yield transfer
        except BaseException:
            self.remove(transfer.id)
            raise

    def remove_idle(self) -> None:
        for id in list(self._open):
            self.remove(id)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
