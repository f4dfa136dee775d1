import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import chartmark
from chartmark.cli import main
from chartmark.runtime.temporary import is_private_folder, private_folder, sweep
from tests.models.notes import note, notes
from tests.project.projects import make
from tests.runtime import killed
from tests.runtime.killed import WORD, holders

PLANTED = [note(f"We gave [{WORD}|Drug] [9 mg|Dose].", id=f"x{n}").confirmed() for n in range(4)]
COMMANDS = [
    "export {project} out/result",
    "export {project} out/result --to brat",
    "export {project} out/deeper/result --to tables --table-format xlsx",
    "export {project} out/result.xlsx --to xlsx",
    "export {project} out/result --to omop",
    "convert {source} out/result --to pairs-tsv",
    "backup {project} out/result",
    "train {project} --out out/result",
    "extract {model} {source} --out out/result --to tables --table-format xlsx",
    "augment {source} --out out/result --terms Drug={terms}",
    "embed {source} --out out/result --method word2vec-cbow --set epochs=1 --set width=8",
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    planted = [
        replace(d, relations=(chartmark.Relation("dose", *d.entities[::-1]),)) for d in PLANTED
    ]
    # A model keeps words as hashes, but its labels as they are.
    named = note(f"Seen [today|{WORD}].", id="label").confirmed()
    project = make(folder, [*notes(6), *planted, named])
    chartmark.train(project, folder / "model")
    (folder / "terms.txt").write_text(f"{WORD}\napixaban")
    names = {"source": "source.jsonl", "model": "model", "terms": "terms.txt"}
    return {"project": project} | {key: folder / name for key, name in names.items()}


@pytest.mark.parametrize("command", COMMANDS)
def test_what_a_killed_command_leaves_is_private_and_goes_with_the_next_run(
    command, inputs, tmp_path, monkeypatch
):
    arguments = [word.format(**inputs) for word in command.split()]
    monkeypatch.chdir(tmp_path)
    for name in ("out", "system"):
        Path(name).mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "system")}
    ended = subprocess.run([sys.executable, killed.__file__, *arguments], env=environment)
    assert ended.returncode == 9
    left = {path for path in holders(".") if "journal" not in path.name}
    outermost = {Path(*path.parts[:2]) for path in left}
    assert {(p.parent.name, is_private_folder(p), p.stat().st_mode & 0o777) for p in outermost} == {
        ("out", True, 0o700)
    }

    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert not list(tmp_path.rglob(".chartmark-*"))
    assert all("result" in str(path) for path in holders("."))


def test_only_abandoned_folders_are_swept(tmp_path):
    ours = [
        ".chartmark-0123456789ab",
        ".chartmark-0123abcd-x_y4z9ab",
        ".chartmark-0123abcd_7_abcdefgh",
    ]
    for name in (*ours, ".chartmark-settings", "kept"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "notes").write_text(WORD)
    (tmp_path / ".chartmark-aaaaaaaaaaaa").symlink_to("kept")
    with private_folder(tmp_path) as live:
        (live / "notes").write_text(WORD)
        sweep(tmp_path)
        script = "from chartmark.runtime.temporary import *; sweep(Path())"
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
        assert {p.parent.name for p in holders(tmp_path)} == {".chartmark-settings", "kept", "in"}
    assert not live.parent.exists()


def test_leftovers_in_an_empty_folder_do_not_make_it_taken(tmp_path):
    (left := tmp_path / "out/.chartmark-0123456789ab/in").mkdir(parents=True)
    (left / "notes").write_text(WORD)
    chartmark.write([chartmark.Document("a", "Well.")], tmp_path / "out", "text")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.txt"]
