"""Choice evidence on simulated choosers: false alarms, power, and speed."""

import numpy as np
import polars as pl
from measuring import cpu_s, show
from scipy import signal, stats

from contingo import Record, Session, Subject
from contingo.analyses.choice import analyze_choice
from contingo.designs.choosers import choice_record, streaks
from contingo.stats.divergence import SIGNIFICANT_NATS

ANIMALS, TRIALS = 400, 1000


def record_of(sequences):
    sessions = (
        Session("1", {}, np.array([[0.0, 1.0]]), trials=pl.DataFrame({"choice": each})) for each in sequences
    )
    return Record(tuple(Subject(str(number), (session,)) for number, session in enumerate(sessions)))


def alarms(findings, period):
    rules = {"calibrated": pl.col("e_value") >= 20, "published": pl.col("ndkl_nats").abs() > SIGNIFICANT_NATS}
    rows = findings["trials"].filter(period=period).group_by("subject")
    return rows.agg(**{name: rule.any() for name, rule in rules.items()}).drop("subject").mean().row(0)


def false_alarms():
    random = np.random.default_rng(0)

    def moody(probability, memory):
        """A hidden normal mood decides, so streaks reach back further than a Markov chain's."""
        mood = signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=2 * TRIALS + 50))
        return mood[50:] < stats.norm.ppf(probability)

    choosers = {
        "independent": lambda p: streaks(p, 0, 2 * TRIALS, random),
        "lag-1 0.3": lambda p: streaks(p, 0.3, 2 * TRIALS, random),
        "lag-1 0.6": lambda p: streaks(p, 0.6, 2 * TRIALS, random),
        "moods, lag-1 0.3": lambda p: moody(p, 0.46),
        "moods, lag-1 0.5": lambda p: moody(p, 0.7),
    }
    for name, choose in choosers.items():
        for probability in (0.5, 0.9):
            record = record_of(choose(probability) for _ in range(ANIMALS))
            settings = {"choice": "choice", "change": {"trial": TRIALS + 1}}
            unknown, stated = (analyze_choice(record, settings | {"stated": p}) for p in (None, probability))
            target = "none: past the null" if name == "moods, lag-1 0.5" else "<= 0.05"
            for test, findings, period in [
                ("stability", unknown, "baseline"),
                ("stated", stated, "baseline"),
                ("change", unknown, "after"),
            ]:
                show(
                    f"false alarms, {name}, p = {probability}, {test}",
                    *alarms(findings, period),
                    "nD_KL past 1.92",
                    target,
                )


def power():
    for before, after in [(0.8, 0.2), (0.9, 0.7)]:
        blocks = [{"trials": 300, "chooses": before}, {"trials": TRIALS, "chooses": after}]
        record = choice_record({"blocks": blocks, "correlation": 0.3, "animals": 100})
        subjects = analyze_choice(record, {"choice": "choice", "change": {"phase": 2}})["subjects"]
        medians = (
            subjects["change_trial_detected", "change_trial_significant"].fill_null(TRIALS).median().row(0)
        )
        show(f"median trials to detect {before} to {after}", *medians, "nD_KL past 1.92 for good", "none")


def speed():
    record = choice_record({"blocks": [{"trials": 1_000_000, "chooses": 0.7}], "correlation": 0.3})
    chosen = record.subjects[0].sessions[0].trials["choice"].to_numpy()
    own = cpu_s(lambda: analyze_choice(record, {"choice": "choice"}))
    plain = cpu_s(lambda: stats.beta.interval(0.95, 0.5 + np.cumsum(chosen), 0.5 + np.cumsum(~chosen)))
    show("CPU s, a million choices, every table", own, plain, "SciPy's intervals alone", "<= 0.5, about 1 s")


def main():
    false_alarms()
    power()
    speed()


if __name__ == "__main__":
    main()
