"""The workbench in Chromium, on a large project, with retraining under way."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

import chartmark
from benchmarks.commands import run
from benchmarks.hospital import dense_note, hospital
from tests.serving import Server

HEADER = ("Measure", "Result", "Target")
NOTES = int(os.environ.get("BENCHMARK_NOTES", 100_000))
PASSAGES = 60


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        source, project = Path(folder, "notes.jsonl"), Path(folder, "large.chartmark")
        chartmark.write(chain(hospital(NOTES, 2000), [dense_note()]), source, "jsonl")
        chartmark.init(project, schema="medication")
        seconds, megabytes = run("import", project, source)
        yield f"Import of {NOTES:,} notes", f"{seconds:.0f} s, {megabytes:.0f} MB", "120 s"
        yield "`status`", f"{run('status', project)[0]:.2f} s", ""
        started = time.perf_counter()
        with Server(project) as server:
            server.call("GET", "/project")
            yield "Server ready", f"{time.perf_counter() - started:.1f} s", "3 s"
            peak = _watch_memory(server)
            server.wait_for(lambda: server.call("GET", "/training")["model"])
            yield from _in_browser(server)
            yield "A confirmation reaches the suggestions, slowest of 5", _learning(server), "5 s"
            for name, path in (("Search", "/search?q=warfarin"), ("Dashboard figures", "/status")):
                started = time.perf_counter()
                server.call("GET", path)
                yield name, f"{1000 * (time.perf_counter() - started):.0f} ms", ""
            yield "Peak memory, server and trainer together", f"{peak[0] / 2**20:,.0f} MB", "2 GB"


def _watch_memory(server: Server) -> list[int]:
    peak, parent = [0], psutil.Process(server.process.pid)

    def watch() -> None:
        with suppress(psutil.Error):
            while True:
                now = sum(process.memory_info().rss for process in [parent, *parent.children()])
                peak[0] = max(peak[0], now)
                time.sleep(0.5)

    threading.Thread(target=watch, daemon=True).start()
    return peak


def _measures(page: Page, name: str) -> list[float]:
    script = "name => performance.getEntriesByName(name).map(entry => entry.duration)"
    return page.evaluate(script, f"chartmark:{name}")


def _press(page: Page, keys: list[str], measure: str) -> None:
    """Press keys at a quick typist's pace, and wait until the page has timed one more of these."""
    before = len(_measures(page, measure))
    for key in keys:
        time.sleep(0.15)
        page.keyboard.press(key)
    # Polling sooner would take the processor from what is being timed.
    time.sleep(0.25)
    while len(_measures(page, measure)) == before:
        time.sleep(0.1)


def _edit(page: Page) -> None:
    """Label a word, and take that back."""
    _press(page, ["ArrowRight", "9"], "edit")
    _press(page, ["Control+z"], "edit")


def _in_browser(server: Server) -> Iterator[tuple[str, ...]]:
    def slowest(name: str) -> str:
        return f"{np.percentile(_measures(page, name), 95):.0f} ms"

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(server.url)
        page.wait_for_selector("main[data-task][aria-busy=false]")
        for _ in range(PASSAGES):
            _edit(page)
            _press(page, ["Shift+Enter"], "next")
        yield "Edit drawn, 95th percentile", slowest("edit"), "50 ms"
        yield "Confirm to next passage shown, 95th percentile", slowest("next"), "150 ms"
        started = time.perf_counter()
        page.goto(f"{server.origin}/annotate?note=dense")
        page.wait_for_function("() => performance.getEntriesByName('chartmark:open').length")
        opening = time.perf_counter() - started
        yield "Opening 10,000 words, 1,000 entities, 500 relations", f"{opening:.2f} s", "1 s"
        for _ in range(15):
            _edit(page)
        yield "Edit drawn in that note, 95th percentile", slowest("edit"), "50 ms"


def _learning(server: Server) -> str:
    """Seconds from a confirmation, made while training is busy, until a model has learned it."""

    def confirm() -> int:
        sheet = server.call("POST", "/tasks/next", {})
        edit = {key: sheet[key] for key in ("entities", "relations", "revision", "schema_revision")}
        server.call("PUT", f"/tasks/{sheet['task']}", {**edit, "action": "confirm"})
        # A held-out note teaches nothing.
        return sheet["task"] if sheet["split"] == "train" else confirm()

    def training() -> dict[str, int | str]:
        return server.call("GET", "/training")

    delays = []
    for _ in range(5):
        time.sleep(0.3)
        server.wait_for(lambda: training()["state"] == "idle")
        time.sleep(0.5)
        goal = int(training()["model"]) + 2
        confirm()
        server.wait_for(lambda: training()["state"] == "training")
        time.sleep(0.3)  # The worst moment: a step has just begun without the next confirmation.
        started = time.perf_counter()
        confirm()
        server.wait_for(lambda goal=goal: int(training()["model"]) >= goal)
        delays.append(time.perf_counter() - started)
    return f"{max(delays):.1f} s"
