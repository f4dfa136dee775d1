import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import chartmark
from benchmarks.__main__ import NAMES, with_table
from chartmark.demo.corpus import demo_documents
from tests.docs import examples, reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [
    page
    for page in PAGES
    if any(
        kind == "python" or re.search("^chartmark ", code, re.M)
        for kind, code in examples.fences(page)
    )
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Every file that the manual's examples name."""
    folder, demo = tmp_path_factory.mktemp("manual"), demo_documents()
    gold = [replace(note, meta={"hospital": "AB"[n % 2]}) for n, note in enumerate(demo[:160:2])]
    bare = [note.bare() for note in demo[1:80:2]]
    bare[0] = replace(bare[0], patient="PATIENT")
    (folder / "corpus").mkdir()
    for names, notes, kind in (
        ("gold.jsonl", gold, "jsonl"),
        ("train.jsonl", gold[:20], "jsonl"),
        ("test.jsonl", gold[20:30], "jsonl"),
        ("corpus/train maria jon li", gold[:20], "brat"),
        ("corpus/test", gold[20:30], "brat"),
        ("train.tsv", gold[:20], "pairs-tsv"),
        ("test.tsv", gold[20:30], "pairs-tsv"),
        ("notes.jsonl", bare, "jsonl"),
        ("notes.xlsx export.xlsx", bare, "xlsx"),
        ("notes.csv february.csv", bare, "csv"),
        ("notes leaflets", bare, "text"),
    ):
        for name in names.split():
            chartmark.write(notes, folder / name, kind)
    shutil.make_archive(folder / "corpus", "zip", folder / "corpus/train")
    for name, text in {
        "formulary.csv": "name\napixaban\nedoxaban\n",
        "effects.txt": "rash\n",
        "drugs.csv": "term,group\nwarfarin,anticoagulant\n",
        "export.csv": "note_id,STUDY_ID,LINE,date,text\nx,7,1,03/04/2021,On warfarin.\n",
    }.items():
        (folder / name).write_text(text)
    project = folder / "study.chartmark"
    chartmark.init(project, schema="medication")
    for source in ("gold.jsonl", "notes.jsonl"):
        chartmark.import_notes(project, folder / source)
    chartmark.train(project, folder / "model")
    chartmark.extract(folder / "model", folder / "test.jsonl", folder / "predicted.jsonl")
    return folder


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_a_page_s_examples_run(page, workspace, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.docs.examples", page],
        cwd=shutil.copytree(workspace, tmp_path / "work"),
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr[-2000:]


def test_the_french_cue_list_marks_what_it_says(workspace, tmp_path):
    page = (ROOT / "docs/schemas.md").read_text("utf-8")
    example = re.findall(r"```toml\n(.*?)```", page, re.S)[-1]
    (cues := tmp_path / "cues.toml").write_text(example, "utf-8")
    (terms := tmp_path / "terms.txt").write_text("warfarine\n")
    options = {"schema": "medication", "entities": "dictionary", "relations": None}
    chartmark.train(
        workspace / "notes.jsonl", tmp_path / "model", cues=cues, terms={"Drug": terms}, **options
    )
    texts = ["Pas de warfarine.", "Warfarine : non.", "Pas de changement de warfarine."]
    found = chartmark.load(tmp_path / "model").pipe(texts)
    assert [note.entities[0].attributes["negated"] for note in found] == ["true", "true", "false"]


def test_no_command_stands_outside_a_fence_where_it_would_go_untested():
    assert [p.name for p in PAGES if re.search("^    chartmark ", p.read_text("utf-8"), re.M)] == []


def test_the_reference_of_commands_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "python -m tests.docs.reference"


def test_the_readme_lists_every_page_and_the_python_page_every_public_name():
    readme, library = (p.read_text("utf-8") for p in (PAGES[0], ROOT / "docs/python.md"))
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in chartmark.__all__ if not re.search(rf"[`.=]{name}\b", library)] == []


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in _anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_rewrites_its_own_table_and_nothing_else(name):
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    before, _, after = with_table(page, name, ["| new |"]).partition("| new |\n")
    assert re.findall("^## .*", before, re.M)[-1].endswith(f"(`{name}`)")
    assert re.fullmatch(r"(\|.*\n)+", page.removeprefix(before).removesuffix(after))
    assert not re.search(r"^\|", after.partition("\n## ")[0], re.M)


def test_the_examples_import_nothing_that_an_install_lacks():
    code = "".join(
        code for page in PAGES for kind, code in examples.fences(page) if kind == "python"
    )
    imported = set(re.findall(r"^(?:from|import) (\w+)", code, re.M))
    assert imported - sys.stdlib_module_names <= {"chartmark", "numpy"}
