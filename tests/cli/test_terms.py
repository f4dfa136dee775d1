import pytest
import typer
from typer.testing import CliRunner

import chartmark
from chartmark.api.init import init
from chartmark.cli import terms, train
from chartmark.core import ChartmarkError
from chartmark.project.term_lists import stored
from tests.models.notes import SCHEMA, notes

TEXT = "Eliquis gave hives."


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "drugs.csv").write_bytes(b"Mittel;Auch;Code\napixaban;Eliquis;B01\n")
    (tmp_path / "signs.txt").write_bytes(b"hives\n")
    (tmp_path / "latin.txt").write_bytes(b"n\xe1usea\n")
    (tmp_path / "raw.jsonl").write_bytes(b'{"id": "a", "text": "warfarin"}\n')
    chartmark.write(notes(2), tmp_path / "gold.jsonl", "jsonl")
    init("p.db", schema=SCHEMA)
    app = typer.Typer()
    for module in (train, terms):
        app.add_typer(module.app)

    def call(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return call


def extracted(model="m"):
    return [(e.quote(TEXT), e.label, e.code) for e in chartmark.load(model)(TEXT).entities]


@pytest.mark.parametrize("start", ["raw.jsonl --entities dictionary", "gold.jsonl"])
def test_train_with_terms(run, start):
    lists = "--terms Drug=drugs.csv --terms Sign=signs.txt"
    columns = "--term-column mittel --synonyms-column auch"
    assert "3 terms" in run(f"train {start} --out m {lists} {columns}")
    assert set(extracted()) >= {("Eliquis", "Drug", "B01"), ("hives", "Sign", None)}


def test_a_project_keeps_its_lists_and_train_uses_them(run):
    assert "no term lists" in run("terms p.db")
    assert run("terms p.db Sign=signs.txt Sign=latin.txt --encoding cp1252") == "Sign: 2 terms\n"
    run("train p.db --entities dictionary --out m")
    assert extracted() == [("hives", "Sign", None)]
    with pytest.raises(ChartmarkError, match="no confirmed annotations"):
        run("train p.db --entities dictionary --out n --no-project-terms")
    assert "no term lists" in run("terms p.db --remove Sign")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("terms p.db signs.txt", "LABEL=FILE"),
        ("terms p.db Sign=signs.txt sign=signs.txt", "Choose from: Drug, Dose, Sign"),
        ("terms p.db Sign=signs.txt Drug=drugs.csv", "one of: Mittel, Auch, Code"),
        ("train gold.jsonl --out m --terms drug=signs.txt", "Choose from: Dose, Drug, Sign"),
        ("train gold.jsonl --out m --terms Sign=latin.txt", "--terms-encoding"),
        ("train gold.jsonl --out m --terms Sign=signs.txt --entities none", "an entity model"),
        ("train raw.jsonl --out m --terms Sign=signs.txt", "--entities dictionary"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, tmp_path, line, message):
    with pytest.raises(ChartmarkError, match=message):
        run(line)
    assert not stored("p.db")
    assert not (tmp_path / "m").exists()
