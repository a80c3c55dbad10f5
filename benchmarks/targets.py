"""The targets that no single feature's benchmark covers: traces, start-up, throughput, memory and cores."""

import sys
import time
from bisect import bisect_right
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from features import bootstrap, power, written
from measuring import cpu_s, run_child, show
from studies import PAVLOVIAN, PAVLOVIAN_TABLE, medpc_study, pavlovian_record, table_study

import contingo as cg


def traces():
    waits = np.random.default_rng(0).exponential(size=1_000_000)
    for family, data in [(cg.Beta, (waits > 1).astype(float)), (cg.Gamma, waits), (cg.NormalGamma, waits)]:
        own = cpu_s(lambda family=family, data=data: family.jeffreys().trace(data).mean)
        show(
            f"{family.__name__} trace of a million: ms",
            own * 1e3,
            cpu_s(data.cumsum) * 1e3,
            "cumsum",
            "at most 4",
        )


def plain_counts(record):
    """Only the cue and pre-cue counts, in plain Python."""
    for session in (session for subject in record.subjects for session in subject.sessions):
        pokes = session.events["poke"].tolist()
        for cue in "TN":
            for on, off in zip(session.events[f"{cue}_on"], session.events[f"{cue}_off"], strict=True):
                np.diff([bisect_right(pokes, edge) for edge in (2 * on - off, on, off)])


def throughput():
    for rate in (0.05, 0.25, 1.25):
        record = pavlovian_record(24, rate_per_s=rate)
        events = record.summary()["events"].sum()
        own = cpu_s(
            partial(cg.analyze_pavlovian, record, PAVLOVIAN | {"sham_draws": 0, "change_points": False})
        )
        name = f"Pavlovian, {events / (24 * 800):.0f} events a trial: million a second"
        show(
            name,
            events / own / 1e6,
            events / cpu_s(partial(plain_counts, record)) / 1e6,
            "counts alone",
            "10 a second",
        )


def live():
    session = pavlovian_record(2, sessions=1).subjects[0].sessions[0]
    events = sorted((float(when), name) for name, times in session.events.items() for when in times)
    evidence = cg.PavlovianEvidence(PAVLOVIAN, cue="plus")

    def feed():
        for when, name in events:
            evidence.event(name, when)
        evidence.end_session()

    first = cpu_s(feed)
    for _ in range(200):
        feed()
    scale = 1e6 / len(events)
    show(
        "live evidence after 200 sessions: us an event",
        cpu_s(feed) * scale,
        first * scale,
        "at first",
        "about 1",
    )


def start_up():
    with TemporaryDirectory() as scratch:
        medpc_study(Path(scratch), pavlovian_record(2, sessions=1))
        for name, arguments, budget in [
            ("import contingo", ["-c", "import contingo"], 0.3),
            ("contingo --help", ["-m", "contingo", "--help"], 0.3),
            (
                "contingo inspect, one file",
                ["-m", "contingo", "inspect", next(Path(scratch).glob("raw/*"))],
                1,
            ),
        ]:
            show(f"{name}: s", min(run_child(*arguments)[0] for _ in range(5)), budget, "budget", "at most 1")
        demo = partial(run_child, "-m", "contingo", "demo", "--out", Path(scratch, "demo"))
        demo()
        compiled = [line for line in demo(NUMBA_DEBUG_CACHE="1")[2] if "data saved" in line]
        show("functions compiled on a second run", len(compiled), 0, "budget", "none")


def memory():
    with TemporaryDirectory() as scratch:
        record = pavlovian_record(120, rate_per_s=0.7)
        millions = record.summary()["events"].sum() / 1e6
        study = table_study(Path(scratch), record, PAVLOVIAN_TABLE)
        del record
        seconds, megabytes, _ = run_child("-m", "contingo", "analyze", study, "--out", Path(scratch, "out"))
        show(
            f"{millions:.0f} million events of CSV in {seconds:.0f} s: GB",
            megabytes / 1024,
            4,
            "budget",
            "at most 1",
        )


def report():
    with TemporaryDirectory() as scratch:
        study = medpc_study(Path(scratch), pavlovian_record(24))
        runs = [
            run_child("-m", "contingo", "analyze", study, "--out", Path(scratch, "out")) for _ in range(5)
        ]
    for name, column, budget in [("s", 0, 10), ("MB", 1, 1024)]:
        median = np.median([run[column] for run in runs])
        show(f"480 files with two cues to the report: {name}", median, budget, "budget", "at most 1")


def recovery(folder):
    return written(folder, bootstrap(folder, 1).read_text().replace("bootstrap = 30", "recovery = 100"))


def cores():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, call, prepare in [
            ("bootstrap", cg.compare, lambda: bootstrap(folder, 10)),
            ("recovery", cg.compare, lambda: recovery(folder)),
            ("power", cg.plan, lambda: power(folder, 8)),
        ]:
            seconds = {}
            # The first run starts the workers, which then stay.
            for workers in (2, 2, 1):
                start = time.perf_counter()
                call(prepare(), workers=workers)
                seconds[workers] = time.perf_counter() - start
            show(f"{name} on one core: s", seconds[1], seconds[2], "on two", "1.7")


def main(names=()):
    for measure in (traces, throughput, live, start_up, report, memory, cores):
        if not names or measure.__name__ in names:
            measure()


if __name__ == "__main__":
    main(sys.argv[1:])
