import subprocess
import sys

LOOP = """
from typing import NamedTuple
from chartmark.text import compiled

compiled.CACHE_VERSION = {version}

class {name}(NamedTuple):
    size: int

@compiled.compiled
def double(given):
    return 2 * given.size

print(double({name}(21)))
"""


def test_code_that_an_earlier_release_compiled_is_not_loaded(tmp_path):
    for version, name in enumerate(["Old", "New"]):
        (tmp_path / "loop.py").write_text(LOOP.format(version=version, name=name))
        command = [sys.executable, "-B", "-c", "import loop"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True) == "42\n"
    assert len(list(tmp_path.rglob("*.nbi"))) == 2
