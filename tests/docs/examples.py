"""Run one page's examples in order, in the current folder: `python -m tests.docs.examples PAGE`.

Each page gets a process of its own, since an example may register a plug-in.
"""

import io
import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import chartmark
from chartmark.cli import main
from chartmark.workbench.annotate.sheets import Edit
from tests.docs.reference import commands
from tests.serving import Server

ONLY_PARSED = re.compile(r"chartmark (serve|demo)|--ray|--set encoder")
"""These wait for a person, join a cluster or download a model. Other tests run them on mocks."""
ADDRESS = "http://127.0.0.1:8642"


def fences(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def _clear(path):
    """A page may show several ways to make one thing."""
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _annotate(project):
    """In place of the people who would use the page."""
    chartmark.import_notes(project, "gold.jsonl")
    for user in chartmark.list_users(project):
        with chartmark.Workbench(project, user.name) as bench:
            for _ in range(30):
                sheet = bench.next_task()
                fields = sheet.model_dump(include=set(Edit.model_fields))
                bench.save(sheet.task, Edit(**fields, action="confirm"))


def _command(line):
    line, _, redirected = line.partition(" > ")
    words = shlex.split(line, comments=True)[1:]
    if ONLY_PARSED.search(line):
        dict(commands())[words[0]].make_context(words[0], words[1:])
        if words[0] == "serve":
            _annotate(words[1])
        return
    if words[0] == "init":
        _clear(Path(words[1]))
    if "--out" in words and not {"--update", "--overwrite"} & set(words):
        _clear(Path(words[words.index("--out") + 1]))
    sys.stdin = io.StringIO("y\n" if words[0] == "erase" else "a long enough password\n")
    with Path(redirected or os.devnull).open("w", encoding="utf-8") as out, redirect_stdout(out):
        try:
            main(words)
        except SystemExit as stop:
            if stop.code:
                sys.exit(f"This failed: {line}")


def run(page):
    names = {"chartmark": chartmark}
    for language, code in fences(page):
        if language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("chartmark "):
                    _command(line)
        elif file := re.match(r"# (\w+\.py)\n", code):
            with Path(file[1]).open("a", encoding="utf-8") as plugin:
                plugin.write(code)
        else:
            with ExitStack() as stack:
                if ADDRESS in code:
                    server = stack.enter_context(Server("study.chartmark"))
                    code, os.environ["TOKEN"] = code.replace(ADDRESS, server.origin), server.token
                exec(compile(code, page.name, "exec"), names)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
