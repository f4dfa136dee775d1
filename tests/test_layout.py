"""What keeps the source easy to find one's way in. import-linter checks the imports."""

import ast
import re
from collections import Counter
from pathlib import Path

import chartmark

SOURCE = Path(chartmark.__file__).parent


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py"))
    names = Counter(x.name for tree in trees for x in tree.body if isinstance(x, ast.ClassDef))
    assert names["Document"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_layers_below_the_server_open_transactions():
    opening = {
        path.relative_to(SOURCE).parts[0]
        for path in SOURCE.rglob("*.py")
        if re.search(r"\.(reading|writing)\(\)", path.read_text("utf-8"))
    }
    assert "workbench" in opening
    assert opening.isdisjoint({"server", "cli"})


def test_the_files_that_the_architecture_names_exist():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
    named = re.findall(r"`([\w/]+\.py)`", page)
    assert named
    assert [name for name in named if not any(SOURCE.rglob(name))] == []
