"""Run a command, and die just as it would tidy up or publish a file that holds the planted word."""

import io
import os
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

WORD = "xylobarb"


def holds_word(data):
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return any(holds_word(archive.read(name)) for name in archive.namelist())
    return any(WORD.encode(code) in data.lower() for code in ("ascii", "utf-32-le"))


def holders(folder):
    files = (Path(place, name) for place, _, names in os.walk(folder) for name in names)
    # Opening a lock would lift it.
    return {path for path in files if path.name != "lock" and holds_word(path.read_bytes())}


def die_at_the_last_moment(event, _):
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        found = holders("out") | holders(os.environ["TMPDIR"])
        if any("journal" not in path.name for path in found):
            os._exit(9)


if __name__ == "__main__":
    from chartmark.cli import main

    sys.addaudithook(die_at_the_last_moment)
    main(sys.argv[1:])
