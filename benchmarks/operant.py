"""Operant evidence on simulated animals: power under hang-fire delays, false alarms, and speed."""

from dataclasses import replace
from itertools import pairwise, permutations, product
from pathlib import Path

import numpy as np
import polars as pl
from measuring import cpu_s, show

from contingo import Record, Session, Subject
from contingo.analyses.operant import analyze_operant
from contingo.analyses.operant.live import OperantEvidence
from contingo.designs.operant import bouts, operant_record
from contingo.designs.schedules import OperantResponder
from contingo.stats.divergence import DECISIVE_NATS
from contingo.study.sources import load_record
from contingo.study.study import Study

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ANIMALS, OUTCOMES = 200, 100
NAMES = {"response": "response", "outcome": "outcome"}
PUBLISHED = pl.max_horizontal("prospective_ndkl_nats", "retrospective_ndkl_nats") > DECISIVE_NATS


def first_alarms(findings, group=None):
    """Each animal's first outcome past the criterion, calibrated and as published, or infinity."""
    outcomes = findings["outcomes"].filter(pl.col("group").eq_missing(group))
    firsts = outcomes.group_by("subject").agg(
        calibrated=pl.col("outcome").filter(pl.col("e_value") >= 20).min(),
        published=pl.col("outcome").filter(PUBLISHED).min(),
    )
    return firsts.drop("subject").cast(float).fill_null(np.inf).to_numpy().T


def show_false_alarms(name, firsts):
    show(f"false alarms, {name}", *np.isfinite(firsts).mean(axis=1), "nD_KL past 3.32", "<= 0.05")


def hang_fire():
    groups = {"earned": {"schedule": "FR 1", "delay_s": 120}, "yoked": {"yoked_to": "earned"}}
    for every_s in (30, 100, 500, 1500):
        design = {
            "responder": {"bout_every_s": every_s},
            "animals": ANIMALS,
            "session_s": OUTCOMES * (every_s + 120),
        }
        even = {"even": {"free_every_s": every_s + 120, "free_evenly": True}}
        findings = analyze_operant(operant_record({"groups": groups | even, **design}), NAMES)
        firsts, bouts_at = first_alarms(findings, "earned"), f"bouts every {every_s} s"
        show(f"found within 20 outcomes, {bouts_at}", *(firsts <= 20).mean(axis=1), "nD_KL", ">= 0.9")
        show(
            f"median outcome, {bouts_at}",
            *np.median(firsts, axis=1),
            "nD_KL",
            "<= 5" if every_s == 500 else "none",
        )
        show_false_alarms(f"yoked, {bouts_at}", first_alarms(findings, "yoked"))
        show_false_alarms(f"evenly spaced, {bouts_at}", first_alarms(findings, "even"))


def hard_controls():
    """Free outcomes, and responses that depend on them or on the time in the session."""
    random = np.random.default_rng(0)
    intervals = {
        "even": lambda: np.full(OUTCOMES, 60.0),
        "bell-shaped": lambda: random.normal(60, 8, OUTCOMES),
        "from a list": lambda: random.choice([30.0, 45, 60, 75, 90], OUTCOMES),
        "in bursts": lambda: random.exponential(random.choice([1, 1, 1, 200], OUTCOMES)),
    }

    def timed(outcomes):
        runs = (start + random.normal(42, 6) + np.cumsum(random.exponential(1, 300)) for start in outcomes)
        return np.concatenate(
            [run[run < end] for run, (_, end) in zip(runs, pairwise(outcomes), strict=False)]
        )

    responders = {
        "collecting": lambda outcomes: outcomes + random.normal(3, 0.2, OUTCOMES),
        "timing": timed,
        "speeding up": lambda outcomes: np.sqrt(
            bouts(OperantResponder(), outcomes[-1], random) * outcomes[-1]
        ),
    }
    for spacing, draw in intervals.items():
        for habit, respond in responders.items():
            subjects = []
            for number in range(ANIMALS):
                outcomes = np.cumsum(draw()).round(2)
                events = {"outcome": outcomes, "response": np.sort(respond(outcomes)).round(2)}
                subjects.append(
                    Subject(str(number), (Session("1", events, np.array([[0, outcomes[-1] + 10]])),))
                )
            show_false_alarms(
                f"outcomes {spacing}, {habit}", first_alarms(analyze_operant(Record(tuple(subjects)), NAMES))
            )


def real_controls():
    """Each real animal's presses and head entries, against the food of each other one, session by session."""
    if not (EXAMPLES.parents[1] / "shared" / "data").is_dir():
        print("Other labs' files are not in ../shared/data, so no real animals were yoked.")
        return
    real = load_record(Study.read(EXAMPLES / "alcala.toml"), EXAMPLES)
    subjects = []
    for (own, other), response in product(permutations(real.subjects, 2), ["press", "head_entry"]):
        sessions = (
            replace(mine, events={"response": mine.events[response], "outcome": theirs.events["food"]})
            for mine, theirs in zip(own.sessions, other.sessions, strict=False)
        )
        subjects.append(Subject(f"{own.name} {other.name} {response}", tuple(sessions)))
    show_false_alarms(
        "real animals, another's food", first_alarms(analyze_operant(Record(tuple(subjects)), NAMES))
    )


def speed():
    def seconds(sessions):
        design = {
            "groups": {"a": "VI 30"},
            "responder": {"bout_every_s": 5},
            "animals": 24,
            "sessions": sessions,
        }
        record = operant_record(design)
        return cpu_s(lambda: analyze_operant(record, NAMES))

    show("CPU s, 24 animals x 20 hours (900,000 events)", seconds(20), seconds(2), "a tenth of it", "<= 12")
    live, clock = OperantEvidence(), iter(range(10**9))

    def thousand_outcomes():
        for _ in range(1000):
            live.response(next(clock))
            live.outcome(next(clock))

    early = cpu_s(thousand_outcomes)
    show("live, ms an outcome after 4,000", cpu_s(thousand_outcomes), early, "at the start", "about 1")


def main():
    hang_fire()
    hard_controls()
    real_controls()
    speed()


if __name__ == "__main__":
    main()
