"""Relation models other than the default, and files of pairs, from the command line."""

import csv
import json

import pytest

import chartmark
from tests.models.notes import notes


@pytest.fixture(autouse=True)
def corpus(tmp_path):
    for name, seed in (("train", 0), ("test", 1)):
        chartmark.write(notes(24, seed), tmp_path / f"{name}.jsonl", "jsonl")


@pytest.fixture
def quick(tiny):
    return " ".join(f"--set relations.{key}={value}" for key, value in tiny(epochs=3).items())


def steps(folder):
    with (folder / "steps.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_transformer_trains_and_extracts(command, quick):
    command(f"train train.jsonl --out model --relations transformer {quick}")
    command("extract model test.jsonl --out found.jsonl")
    scores = json.loads(command("evaluate test.jsonl found.jsonl --json"))
    assert scores["relations"]["micro"]["f1"] == 1


@pytest.mark.parametrize("relations", ["forest", "bilstm --set relations.units=16"])
def test_the_published_models_train_and_extract(command, relations):
    tagger = "--entities bilstm-crf --set entities.units=16 --set entities.rate=0.04"
    command(f"train train.jsonl --out model {tagger} --relations {relations}")
    command("extract model test.jsonl --out found.jsonl")
    scores = json.loads(command("evaluate test.jsonl found.jsonl --json"))
    assert scores["relations"]["micro"]["f1"] > 0.9


def test_a_transformer_is_simulated_beside_the_default(command, quick, tmp_path):
    command(
        "simulate train.jsonl --test test.jsonl --task relations --out study --model fast "
        "--workers 1 "
        "--model transformer --strategy margin --seeds 1 --step 0.25 --set relations.batch=8 "
        + quick.replace("--set relations.rate=0.003", "")
    )
    last = {row["model"]: float(row["f1"]) for row in steps(tmp_path / "study")}
    assert last.keys() == {"fast", "transformer"}
    assert min(last.values()) > 0.9


def test_a_search_shows_its_trials_and_saves_its_choice(command, tmp_path):
    said = command("train train.jsonl --out model --search --folds 2 --grid rate=0.001,0.2")
    (chosen,) = (line.split()[0] for line in said.splitlines() if line.endswith("chosen"))
    recipe = chartmark.load(tmp_path / "model").recipe
    assert chosen == f"rate={recipe.relation_options['rate']}"
    assert "both --set and --grid" in command(
        "train train.jsonl --out other --grid rate=0.1 --set rate=0.2", status=2
    )


def test_a_file_of_pairs_teaches_relations_alone_and_only_its_pairs_are_asked(command, tmp_path):
    for name in ("train", "test"):
        command(f"convert {name}.jsonl {name}.tsv --to pairs-tsv --distance 1")
    rows = (tmp_path / "train.tsv").read_text(encoding="utf-8").splitlines()
    kept = [row for number, row in enumerate(rows) if number % 5 != 4]
    (tmp_path / "train.tsv").write_text("\n".join(kept), encoding="utf-8")
    assert command("train train.tsv --out model").startswith("Learned relations from 24 notes")
    command(
        "simulate train.tsv --test test.tsv --task relations --out study --seeds 1 --step 0.5 "
        "--until 1 --strategy random --set distance=1"
    )
    assert int(steps(tmp_path / "study")[-1]["examples"]) == len(kept) - 1
