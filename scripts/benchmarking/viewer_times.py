"""How soon the viewer shows its first screen, and answers. It needs playwright, and Chromium on the path.

python scripts/benchmarking/viewer_times.py SCENES [CROPS...]

SCENES is a folder of viewer_data.py, and each of CROPS is a long list of crops or an LMDB.
"""

import http.client
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

RUNS = 3
LOOK = 4  # seconds that a user spends on the first screen
SHOWN = "document.querySelector('main[data-ready] .card img')?.naturalWidth > 0"


class Viewer:
    """`rrcdata view` as a process of its own, from the moment that it has printed its address."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "rrcdata", "view", *arguments, "--port", "0", "--no-browser", "--json"]
        launched = time.perf_counter()
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        printed = json.loads(self._process.stdout.readline())
        self.started = time.perf_counter()
        if "url" not in printed:
            sys.exit(f"{command} failed: {printed}")
        self.loading = self.started - launched
        self.url = printed["url"]
        self.pictures = printed["images"]
        self._connection = http.client.HTTPConnection(urlsplit(self.url).netloc)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self._process.terminate()
        _, self._process.returncode, usage = os.wait4(self._process.pid, 0)
        self.megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    def ask(self, view, **query):
        """The seconds that it takes, and the answer."""
        start = time.perf_counter()
        self._connection.request("GET", f"/lists/0/{view}?{urlencode(query)}")
        response = self._connection.getresponse()
        content = response.read()
        if response.status != 200:
            sys.exit(f"{view} {query} failed: {content}")
        return time.perf_counter() - start, json.loads(content)


def first_screen(browser, arguments):
    """The seconds of reading and scoring, and those from then until the first picture shows."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page, Viewer(*arguments) as viewer:
        page.goto(viewer.url, wait_until="commit")
        while not page.evaluate(SHOWN):  # the page's policy forbids what wait_for_function does
            if time.perf_counter() - viewer.started > 60:
                sys.exit("The first screen did not show.")
            time.sleep(0.02)
        return viewer.loading, time.perf_counter() - viewer.started


def first_answers(arguments, pause):
    """The seconds of the first request of each kind, by its description."""
    times = {}
    with Viewer(*arguments) as viewer:
        viewer.ask("pictures")
        time.sleep(pause)
        for view in ("pictures", "words"):
            times[f"a page of {view}"], answer = viewer.ask(view, start=20_000)
            times[f"a search in {view}"], _ = viewer.ask(view, search="ab")
            for sort, _ in answer["layout"]["sorts"]:
                times[f"{view} sorted by `{sort}`"], _ = viewer.ask(view, sort=sort)
            for facet in answer["layout"]["facets"]:
                for value, _ in facet["choices"]:
                    query = {facet["key"]: value}
                    times[f"{view} with `{urlencode(query)}`"], _ = viewer.ask(view, **query)
        times["one picture"], _ = viewer.ask("picture", id="img_20000")
    return times, viewer.megabytes


def scenes(folder):
    arguments = [folder / "gt.zip", folder / "spotter.zip", "--images", folder / "images"]
    print("\n| Step | Time | Target |\n|---|---|---|")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        loading, showing = zip(*(first_screen(browser, arguments) for _ in range(RUNS)), strict=True)
    print(f"| Reading and scoring, until the address is printed | {statistics.median(loading):.1f} s | |")
    print(f"| From then to the first screen in Chromium | {statistics.median(showing):.2f} s | 2 s |", flush=True)
    for name, pause in [("at once", 0), (f"after {LOOK} s on the first screen", LOOK)]:
        times, megabytes = first_answers(arguments, pause)
        slowest = max(times, key=times.get)
        print(f"| The median of {len(times)} first requests, {name} | {in_ms(statistics.median(times.values()))} | |")
        print(f"| The slowest of them: {slowest} | {in_ms(times[slowest])} | 300 ms |", flush=True)
    print(f"\nThe server's peak memory was {megabytes:,.0f} MB.")


def crops(source):
    with Viewer(source) as viewer:
        queries = [{}, {"start": viewer.pictures // 2}, {"search": "ab"}, {"search": "ing"}]
        times = [in_ms(viewer.ask("words", **query)[0]) for query in queries]
    name = f"{viewer.pictures:,} in {'an LMDB' if source.is_dir() else 'a text list'}"
    print(f"| {name} | {viewer.loading:.1f} s | {' | '.join(times)} | {viewer.megabytes:,.0f} MB |", flush=True)


def in_ms(seconds):
    return f"{1000 * seconds:,.0f} ms"


def main(folder, *lists):
    scenes(folder)
    if lists:
        print("\n| Crops | Reading | First page | Another page | First search | Another search | Memory |")
        print("|---" * 7 + "|")
    for source in lists:
        crops(source)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
