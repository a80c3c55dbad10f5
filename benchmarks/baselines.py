"""What a user would do without Contingo: with a peer from PyPI where there is one, or else plainly.

Each takes the feature's input, and returns a number that Contingo's results must repeat. None gives a
calibrated verdict, checks the data or draws a report. ``pip install ".[benchmark]"`` brings the peers.
"""

import csv
import math
import re
from bisect import bisect_right
from collections import defaultdict

import numpy as np
import pandas as pd
import pynapple as nap
import ruptures
from cpm.generators import Parameters, Wrapper
from cpm.models.learning import DeltaRule
from lifelines import LogNormalAFTFitter
from neuroconv.datainterfaces.behavior.medpc.medpc_helpers import _read_medpc_file
from scipy import stats
from studies import ARRAYS

import contingo as cg


def neuroconv_arrays(file, names):
    """``names`` gives each wanted array's name by its letter."""
    wanted = {letter: {"name": name, "is_array": True} for letter, name in names.items()}
    with file.open() as lines:
        date = next(line for line in lines if line.startswith("Start Date:")).partition(":")[2].strip()
    return _read_medpc_file(file, wanted, {"Start Date": date}, "Start Date")


def sessions(study):
    return {file.stem: neuroconv_arrays(file, ARRAYS) for file in study.parent.glob("raw/*.txt")}


def inspect(study):
    return sum(len(times) for events in sessions(study).values() for times in events.values())


def convert(study):
    table = pd.concat(
        pd.DataFrame({"session": session, "time_s": times, "event": event})
        for session, events in sessions(study).items()
        for event, times in events.items()
    )
    table.sort_values(["session", "time_s"]).to_csv(study.parent / "baseline.csv", index=False)
    return len(table)


def pavlovian(study):
    """Each trial's entries in the cue and before it, and the time in the port."""
    nap.nap_config.suppress_time_index_sorting_warnings = True
    trials, inside_s = [], 0.0
    for events in sessions(study).values():
        pokes, visits = nap.Ts(events["poke"]), nap.IntervalSet(events["poke"], events["poke_end"])
        for cue in "TN":
            shown = nap.IntervalSet(events[f"{cue}_on"], events[f"{cue}_off"])
            trials.append(
                [pokes.count(ep=each) for each in (shown, nap.IntervalSet(shown.start - 10, shown.start))]
            )
            inside_s += visits.intersect(shown).tot_length()
    return inside_s


def operant(study):
    """The retrospective association after each outcome."""
    animals = defaultdict(lambda: {"response": [], "outcome": []})
    with (study.parent / "events.csv").open() as file:
        for row in csv.DictReader(file):
            animals[row["subject"]][row["event"]].append(
                float(row["time_s"]) + 3600 * (int(row["session"]) - 1)
            )
    last_bits = []
    for events in animals.values():
        waited_s, bits = 0.0, []
        for number, outcome in enumerate(events["outcome"], 1):
            responses = bisect_right(events["response"], outcome)
            waited_s += max(outcome - events["response"][responses - 1], 0.1)
            bits.append(math.log2(outcome / responses / (waited_s / number)))
        last_bits.append(bits[-1])
    return np.mean(last_bits)


def choice(study):
    """The credible interval after each trial, and the changes."""
    changes = []
    for _, trials in pd.read_csv(study.parent / "events.trials.csv").groupby("record.subject"):
        chosen = trials["choice"].to_numpy()
        stats.beta.interval(0.95, 0.5 + np.cumsum(chosen), 0.5 + np.cumsum(~chosen))
        changes.append(ruptures.KernelCPD().fit_predict(chosen * 1.0, pen=math.log(len(chosen)) / 2)[0])
    return np.median(changes)


def photometry(study):
    """The signal less its control's part, cut around each cue."""
    events = pd.read_csv(study.parent / "events.csv").query("event == 'T_on'")
    amplitudes = []
    for subject, samples in pd.read_parquet(study.parent / "events.signals.parquet").groupby("subject"):
        signal, control = (samples[samples["signal"] == name] for name in ("signal", "control"))
        values, movement = signal["value"].to_numpy(), control["value"].to_numpy()
        cleaned = nap.Tsd(
            signal["time_s"].to_numpy(), values - np.polyval(np.polyfit(movement, values, 1), movement)
        )
        cut = nap.compute_perievent(
            cleaned, nap.Ts(events["time_s"][events["subject"] == subject].to_numpy()), 1.5
        )
        amplitudes.append(np.nanmean(cut.values[cut.t > 0]) - np.nanmean(cut.values[cut.t <= 0]))
    return np.mean(amplitudes)


def learning_rate(study):
    """One of the four laws: that with a free exponent."""
    table = pd.read_csv(study.parent / "animals.csv")
    fitted = LogNormalAFTFitter().fit(pd.DataFrame({"R": table["R"], "x": np.log(table["Inf"] - 1)}), "R")
    return fitted.params_["mu_", "x"]


class CpmRescorlaWagner(cg.RescorlaWagner):
    """cpm-toolbox has no notation for designs, so Contingo lays out its trials and builds its tables."""

    def learn(self, seen):
        def step(parameters, trial):
            weights, present = np.asarray(parameters.values), trial["present"]
            rule = DeltaRule(alpha=trial["rate"], weights=weights, feedback=[trial["outcome"]], input=present)
            return {
                "dependent": np.array([weights @ present]),
                "values": weights + alphas * rule.compute()[0],
            }

        alphas = self.each(seen, "alpha")
        rates = seen.teaches * np.where(seen.outcome > 0, self.beta, self.beta_off)
        trials = {
            "present": seen.present * 1.0,
            "outcome": seen.outcome,
            "rate": rates,
            "observed": seen.outcome,
        }
        wrapper = Wrapper(step, trials, Parameters(values=np.zeros(len(alphas))))
        wrapper.run()
        return wrapper.dependent[:, 0]


def simulate(design):
    return cg.simulate(design, CpmRescorlaWagner(), workers=1)["predictions"]["prediction"].sum()


def compare(design):
    return cg.compare(design, CpmRescorlaWagner(), workers=1)["comparison"]["mse"][0]


def phenomena(samples):
    return cg.phenomena(CpmRescorlaWagner(), samples=int(str(samples)), workers=1)["phenomena"]["shown"].sum()


def plan(design):
    """Poisson counts, with a signed-rank test of cue against pre-cue after every tenth trial."""
    random, found = np.random.default_rng(0), []
    for onset in random.lognormal(math.log(294 / 11), 1.13, int(re.findall(r"\d+", design.read_text())[-1])):
        lift = random.poisson(0.3 * np.where(np.arange(200) < onset, 1, 4)) - random.poisson(0.3, 200)
        found.append(
            any(lift[:n].any() and stats.wilcoxon(lift[:n]).pvalue < 0.05 / 20 for n in range(20, 201, 10))
        )
    return np.mean(found)
