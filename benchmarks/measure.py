"""Kajiya's speed, as ratios within one run. See docs/speed.md. Needs Linux, LibreOffice Writer and Chromium.

Name some of start, check, build, watch and browser to measure only those.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import generate

KAJIYA = [sys.executable, "-P", "-m", "kajiya"]
BASELINE = [sys.executable, Path(__file__).with_name("baselines.py")]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def timed(*command, times=1):
    """The median run."""
    costs = []
    for _ in range(times):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            sys.exit(f"Failed: {command}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return statistics.median_low(costs)


def ratio(name, ours, theirs, target=None):
    verdict = "" if target is None else f"at most {target}x: {'met' if ours / theirs <= target else 'MISSED'}"
    print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f}x | {verdict} |", flush=True)


def memory(name, cost, target):
    verdict = f"under {target} MB: {'met' if cost.megabytes < target else 'MISSED'}"
    print(f"| {name} | {cost.megabytes:.0f} MB | | | {verdict} |", flush=True)


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.contents = generate.sheets(60, 5000)
        self.workbook = generate.write(folder / "large/campaign.xlsx", self.contents)
        self.out = folder / "large/output"
        self.command = [*KAJIYA, "build", self.workbook, "--out", self.out]

    def with_another_row(self, path, who):
        self.contents["Ledger"].append([None, who, "clash", "Main", None, None, 1])
        return generate.write(path, self.contents)

    @cached_property
    def cold(self):
        return timed(*self.command)

    @cached_property
    def libreoffice(self):
        """Seconds for 60 documents of one page, and for one document of 60."""
        letters = self.folder / "letters"
        timed(*BASELINE, "save_letters", self.workbook, letters)
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", letters]
        timed(*convert, letters / "letter0.fodt")  # makes the profile, which happens only once
        batches = (sorted(letters.glob("letter*.fodt")), [letters / "all.fodt"])
        return [timed(*convert, *files, times=3).seconds for files in batches]

    def start(self):
        ours, pandas = (
            timed(*KAJIYA, "--help", times=9),
            timed(sys.executable, "-c", "import pandas", times=9),
        )
        ratio("`--help`, against importing pandas", ours.seconds, pandas.seconds, 0.6)

    def check(self):
        books = [generate.write(self.folder / f"{n}.xlsx", generate.sheets(60, n)) for n in (10_000, 100_000)]
        short, long = (timed(*KAJIYA, "check", book) for book in books)
        ratio("`check` on 100,000 rows, against 10,000", long.seconds, short.seconds, 12)
        ratio(
            "The same, against a bare openpyxl read",
            long.seconds,
            timed(*BASELINE, "bare_read", books[1]).seconds,
            3,
        )
        memory("Its memory", long, 600)

    def build(self):
        timed(*BASELINE, "save_html", self.workbook, self.folder / "html")
        plain = timed(*BASELINE, "plain", self.workbook, self.folder / "html")
        ratio("Cold build, against the plain script", self.cold.seconds, plain.seconds, 0.55)
        ratio("Nothing changed, against cold", timed(*self.command).seconds, self.cold.seconds, 0.15)
        self.with_another_row(self.workbook, "Hero 30")
        ratio("One Ledger row added, against cold", timed(*self.command).seconds, self.cold.seconds, 0.25)
        tenth = generate.write(self.folder / "small/campaign.xlsx", generate.sheets(6, 500))
        small = timed(*KAJIYA, "build", tenth, "--out", self.folder / "small/output")
        ratio("Cold build, against that of a tenth of the campaign", self.cold.seconds, small.seconds, 11)
        memory("The cold build's largest process", self.cold, 400)

    def watch(self):
        cold, (apart, together) = self.cold, self.libreoffice
        waits = []
        with subprocess.Popen(
            [*self.command, "--watch"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as run:
            for who in ("Hero 5", "Hero 30", "Hero 55"):
                next(line for line in run.stderr if line.startswith(b"Watching"))
                back = self.out / f"handouts/characters/{who}.pdf"
                saved, before = (
                    self.with_another_row(self.folder / "saved.xlsx", who),
                    back.stat().st_mtime_ns,
                )
                start = time.perf_counter()
                saved.replace(self.workbook)
                while back.stat().st_mtime_ns == before and run.poll() is None:
                    time.sleep(0.01)
                waits.append(time.perf_counter() - start)
            run.terminate()
        wait = statistics.median(waits)
        ratio("Save to fresh handout, against LibreOffice on 60 one-page documents", wait, apart, 0.5)
        ratio("The same, against LibreOffice on one document of 60 pages", wait, together)
        ratio("Cold build of everything, against LibreOffice on those 60 documents", cold.seconds, apart)

    def browser(self):
        out = self.folder / "browser"
        chromium = timed(*KAJIYA, "build", self.workbook, "--out", out, "--engine", "browser")
        ratio("Cold build, against the same through Chromium", self.cold.seconds, chromium.seconds)


if __name__ == "__main__":
    print("| Measure | Kajiya | Against | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for name in sys.argv[1:] or ("start", "check", "build", "watch", "browser"):
            getattr(bench, name)()
