"""Install chartmark in a clean environment outside the checkout, and do the main job there.

    python tests/installed.py [wheel | git | offline]

`offline` is the air-gapped way of docs/install.md. Only the standard library is needed here.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ("--quiet", "--disable-pip-version-check", "--constraint", ROOT / "constraints.txt")
NOTES = """
import chartmark
from chartmark.demo.corpus import demo_documents

notes = list(demo_documents())
chartmark.write([note.bare() for note in notes], "notes.xlsx", "xlsx")
chartmark.write(notes[:150], "annotated.jsonl", "jsonl")
"""


def run(*command):
    print("$", *command, flush=True)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def install(pip, way):
    if way == "git":
        run(*pip, "install", *PINS, f"git+{ROOT.as_uri()}")
        return
    alone = ["--no-deps"] * (way == "wheel")
    run(*pip, "wheel", *PINS, *alone, "--only-binary", ":all:", "--wheel-dir", "wheels", ROOT)
    if way == "wheel":
        run(*pip, "install", *PINS, *Path("wheels").iterdir())
    else:
        run(*pip, "install", "--quiet", "--no-index", "--find-links", "wheels", "chartmark")


def try_demo(chartmark):
    command = [*chartmark, "demo", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            origin, token = re.search(
                r"(http://\S+)/\?token=(\S+)", server.stdout.readline()
            ).groups()
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def get(path, body=None):
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                with opener.open(urllib.request.Request(origin + path, body, headers)) as reply:
                    return reply.read().decode()

            assert "import" in get(re.search(r'src="(/static/[^"]+)"', get("/annotate"))[1])
            assert json.loads(get("/api/tasks/next", b"{}"))["text"]
        finally:
            server.terminate()


def try_job(chartmark, python):
    run(python, "-c", NOTES)
    for line in (
        "init study.chartmark --schema medication",
        "import study.chartmark notes.xlsx",
        "import study.chartmark annotated.jsonl",
        "train study.chartmark --out model",
        "extract model study.chartmark --out results --to tables --workers 2",
        "report study.chartmark --out report.html",
        "simulate study.chartmark --test study.chartmark --task relations --out study"
        " --seeds 1 --step 0.25",
    ):
        run(*chartmark, *line.split())
    scores = json.loads(run(*chartmark, "evaluate", "study.chartmark", "--json"))
    assert scores["entities"]["micro"]["f1"] > 0.6, scores["entities"]["micro"]
    assert "warfarin" in Path("results/heads.csv").read_text(encoding="utf-8")
    refused = subprocess.run(
        [*chartmark, "train", "study.chartmark", "--out", "other", "--entities", "bilstm-crf"],
        capture_output=True,
        encoding="utf-8",
    )
    assert (refused.returncode, "needs the neural extra" in refused.stderr) == (1, True), refused


def main(way="wheel"):
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory(prefix="chartmark é ") as folder:
        os.chdir(folder)
        venv.create("env", with_pip=True)
        python = Path(folder, "env", "Scripts" if os.name == "nt" else "bin", "python")
        install((python, "-m", "pip"), way)
        assert "torch" not in run(python, "-m", "pip", "freeze")
        run(python.with_name("chartmark"), "--help")
        try_demo((python, "-m", "chartmark"))
        try_job((python, "-m", "chartmark"), python)
        os.chdir(ROOT)
    print(f"The {way} install works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
