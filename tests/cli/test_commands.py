import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import chartmark
from tests.models.notes import notes

TRAIN = "train train.jsonl --out m --set entities.epochs=9"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    chartmark.write(notes(20), folder / "train.jsonl", "jsonl")
    chartmark.write(notes(3, seed=1), folder / "test.jsonl", "jsonl")
    chartmark.train(folder / "train.jsonl", folder / "model")
    (folder / "bad.jsonl").write_bytes(b'{"id": "a", "text": "warfarin"}\n{"warfarin')
    (folder / "raw.jsonl").write_bytes(b'{"id": "a", "text": "warfarin"}\n')
    (folder / "empty.jsonl").touch()
    (folder / "header.csv").write_bytes(b"id,text\n")
    (folder / "encoder").mkdir()
    (folder / "encoder/config.json").write_bytes(b'{"model_type": "bert"}')
    return folder


@pytest.fixture
def run(files, tmp_path, command):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    return command


@pytest.mark.parametrize("options", ["", "--given-entities", "--to brat"])
def test_train_extract_evaluate(run, options):
    assert "entities and relations from 20 notes" in run(TRAIN)
    assert chartmark.load("m").entities.options.epochs == 9
    assert "Wrote 3 notes" in run(f"extract m test.jsonl --out found {options}")
    scores = json.loads(run("evaluate test.jsonl found --json"))
    perfect = {"precision": 1, "recall": 1, "f1": 1}
    perfect |= dict.fromkeys(("interval", "precision_interval", "recall_interval"))
    assert scores["entities"]["micro"] == perfect | {"support": 18}
    assert scores["relations"]["micro"] == perfect | {"support": 6}
    assert "(detection)" in run("evaluate test.jsonl found --lenient --seen train.jsonl")
    assert "a model's predictions" in run("train found --out again", 1)


def test_convert_and_stats(run):
    assert run("convert test.jsonl brat --to brat") == "Wrote 3 notes to brat.\n"
    assert json.loads(run("stats brat --json"))["relations"] == {"dose": 3, "causes": 3}
    assert "9 candidate pairs within distance 0" in run("stats brat")


def test_simulate_writes_its_steps_and_report(run):
    line = "simulate train.jsonl --test test.jsonl --task relations --out sim --step 0.25"
    assert "margin" in run(f"{line} --seeds 2 --strategy margin")
    with Path("sim/steps.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = "model,strategy,seed,step,examples,share,words,tar,car,precision,recall,f1,seconds"
    assert header[:13] == columns.split(",")
    assert [",".join(row[1:6]) for row in rows] == [
        "passive,0,0,60,1.0",
        *(f"margin,{seed},{step}" for seed in (0, 1) for step in ("1,15,0.25", "2,30,0.5")),
    ]
    assert "<svg" in Path("sim/report.html").read_text("utf-8")
    assert "--overwrite" in run(line, 1)


SIMULATE = "simulate train.jsonl --out x --task both --test"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("stats missing", 1, "missing"),
        ("stats bad.jsonl", 1, "bad.jsonl:2"),
        ("stats test.jsonl --language english", 2, "language code"),
        ("stats test.jsonl --encoding nope", 2, "nope"),
        ("stats test.jsonl --schema nope", 2, "templates"),
        ("convert test.jsonl x --to nope", 2, "Choose from"),
        ("convert test.jsonl train.jsonl --to jsonl", 1, "--overwrite"),
        ("convert test.jsonl test.jsonl --to jsonl --overwrite", 1, "the source"),
        ("train raw.jsonl --out x", 1, "no confirmed annotations"),
        ("train train.jsonl --out model", 1, "--overwrite"),
        ("train train.jsonl --out test.jsonl/x", 1, "test.jsonl"),
        ("train train.jsonl --out x --entities nope", 2, "Choose from: fast"),
        ("train train.jsonl --out x --set epochs", 2, "equals sign"),
        ("train train.jsonl --out x --set entities.epochs=0", 2, "Bad value"),
        ("train train.jsonl --out x --set nope=1", 2, "entities.epochs"),
        ("extract encoder test.jsonl --out x", 1, "not a trained"),
        ("extract test.jsonl model --out x", 1, "not a trained"),
        ("extract model missing.jsonl --out x", 1, "no such file"),
        ("extract model test.jsonl --out raw.jsonl", 1, "already exists"),
        ("extract model test.jsonl --out x --to nope", 2, "Choose from"),
        ("extract model empty.jsonl --out x --to tables", 1, "holds no notes"),
        ("extract model header.csv --out raw.jsonl --overwrite", 1, "holds no notes"),
        ("convert header.csv x --to brat", 1, "holds no notes"),
        ("convert empty.jsonl x --to jsonl", 1, "holds no notes"),
        ("extract model raw.jsonl --out x --given-entities", 1, "no entities to keep"),
        ("extract model raw.jsonl --out x --denied-by negated", 2, "--to tables"),
        ("extract model raw.jsonl --out x.xlsx", 2, "would hold jsonl"),
        ("convert test.jsonl x.parquet --to omop", 2, "--table-format parquet"),
        ("evaluate test.jsonl missing", 1, "missing"),
        (f"{SIMULATE} train.jsonl", 1, "also training notes"),
        (f"{SIMULATE} raw.jsonl", 1, "No test note"),
        (f"{SIMULATE} test.jsonl --unit pair", 2, "--task relations"),
        (f"{SIMULATE} test.jsonl --step 5", 2, "--step"),
        (f"{SIMULATE} test.jsonl --strategy nope", 2, "Choose from: auto"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(run, line, status, message):
    before = set(Path().iterdir())
    (error,) = (row for row in run(line, status).splitlines() if not row.endswith("..."))
    assert error.startswith("Error: ")
    assert message in error
    assert "warfarin" not in error
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("line", ["nope", "train", "extract model raw.jsonl --out x --workers 0"])
def test_wrong_usage_points_to_the_help(run, line):
    assert "Usage: chartmark" in run(line, 2)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "chartmark", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "simulate" in done.stdout
    assert imported & {"typer", "numpy", "numba", "pydantic", "lxml"} == {"typer"}
