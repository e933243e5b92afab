"""The report in headless Chromium: its size, the time until it answers, and panning."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import graphspec as gs
from benchmarks.harness import in_time_units, isolated, markdown_table

# Nodes and the size of a group. 15,000 is the most that are also drawn all at once.
INPUTS = ((20_000, 20, "map"), (20_000, 1_000, "map"), (15_000, 500, "nodes"))
OPENINGS = 3
# The milliseconds between frames while the picture is moved in each of them.
PAN = """async () => {
  const times = [];
  for (let frame = 0; frame <= 120; frame++) {
    picture.screen.pan(3 * Math.cos(frame / 10), 3 * Math.sin(frame / 10));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""
READY = """async () => {
  while (document.body.ariaBusy !== "false") await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}"""


def row(program: str, nodes: int, size: int, drawing: str) -> list[Any]:
    from playwright.sync_api import sync_playwright

    graph = gs.planted_partition([size] * (nodes // size), degree=20, mixing=0.2, seed=0)
    analysis = gs.analyze(graph)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path, openings = Path(folder, "report.html"), []
        analysis.write_report(path)
        browser = driver.chromium.launch(executable_path=program)
        for _ in range(OPENINGS):
            page = browser.new_page()
            page.goto(f"{path.as_uri()}#drawing={drawing}")
            openings.append(page.evaluate(READY) / 1000)
        page.locator("#network").scroll_into_view_if_needed()
        frames = np.quantile(page.evaluate(PAN), [0.5, 0.95]) / 1000
        label = f"{nodes:,} nodes, {graph.n_edges:,} edges, k = {analysis.k:,}, as {drawing}"
        times = map(in_time_units, [median(openings), *frames])
        return [label, f"{path.stat().st_size / 1e6:.1f} MB", *times]


def tables() -> Iterator[str]:
    if program := shutil.which("chromium"):
        header = ["Input", "File", "Opens in", "Frame while panning, median", "95th percentile"]
        rows = [isolated(partial(row, program, *each)) for each in INPUTS]
        yield f"### The report in Chromium\n\n{markdown_table(header, rows)}"
    else:
        print("Skipping the report: chromium is not on the PATH.", file=sys.stderr)
