"""The features that only Python offers, at three sizes. Each returns Contingo's call and its baseline."""

import math
import sys
from functools import partial

import numpy as np
from features import SCALES
from measuring import measured_call, show_row, sized, warm_call
from scipy import integrate, special, stats
from studies import PAVLOVIAN, pavlovian_record

import contingo as cg


def credible_intervals(scale):
    data = np.random.default_rng(0).random(round(100_000 * scale)) < 0.3
    return (
        lambda: cg.Beta.jeffreys().trace(data).interval()[0][-1],
        lambda: stats.beta.interval(0.95, 0.5 + data.cumsum(), 0.5 + (~data).cumsum())[0][-1],
    )


def betting_evidence(scale):
    scores = np.random.default_rng(0).uniform(-1, 1, round(100_000 * scale))

    def plainly():
        stakes, amounts, values = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9), [0.0] * 6, []
        for step, score in enumerate(scores.tolist()):
            starting, waiting = 30 / (30 + step) - 30 / (31 + step), 30 / (31 + step)
            amounts = [
                (amount + starting) * (1 + stake * score)
                for amount, stake in zip(amounts, stakes, strict=True)
            ]
            values.append(sum(amounts) / 6 + waiting)
        return values[-1]

    return lambda: cg.betting_evidence(scores)[-1], plainly


def changes(find, scale):
    """The rate triples or falls back every 1,000 trials. Both must find the first change."""
    counts = np.random.default_rng(0).poisson(2 + 4 * (np.arange(round(20_000 * scale)) // 1000 % 2))

    def with_ruptures():
        import ruptures

        return ruptures.KernelCPD().fit_predict(counts * 1.0, pen=12 * math.log(len(counts)))[0]

    return lambda: min(find(counts), key=lambda cut: abs(cut - 1000)), with_ruptures


def causal_support(scale):
    tables = np.random.default_rng(0).integers(1, 17, (round(100 * scale), 4))

    def by_quadrature(a, b, c, d):
        def likelihood(w0, w1):
            return w0**c * (1 - w0) ** d * (w0 + w1 - w0 * w1) ** a * ((1 - w0) * (1 - w1)) ** b

        linked = integrate.dblquad(likelihood, 0, 1, 0, 1, epsabs=0, epsrel=1e-6)[0]
        return math.log(linked) - special.betaln(a + c + 1, b + d + 1)

    return lambda: cg.causal_support(*tables.T).sum(), lambda: sum(
        by_quadrature(*row) for row in tables.tolist()
    )


def replayed(record, new_evidence, take):
    """Give the first animal's events one at a time."""
    sessions = [
        (
            sorted((when, name) for name, times in each.events.items() for when in times.tolist()),
            each.observed_s,
        )
        for each in record.subjects[0].sessions
    ]

    def replay():
        evidence = new_evidence()
        for events, end_s in sessions:
            for when, name in events:
                take(evidence, name, when)
            evidence.end_session(end_s)
        return evidence.log10_e_value

    return replay


def in_one_batch(analyze, record, settings):
    return lambda: analyze(cg.Record(record.subjects[:1]), settings)["subjects"]["log10_e_value"][0]


def live_pavlovian(scale):
    record = pavlovian_record(2, sessions=round(20 * scale))
    live = replayed(record, partial(cg.PavlovianEvidence, PAVLOVIAN, cue="plus"), cg.PavlovianEvidence.event)
    return live, in_one_batch(cg.analyze_pavlovian, record, PAVLOVIAN)


def live_operant(scale):
    record = cg.operant_record({"groups": {"g": "VI 30"}, "sessions": round(10 * scale)})
    live = replayed(record, cg.OperantEvidence, lambda evidence, name, when: getattr(evidence, name)(when))
    return live, in_one_batch(cg.analyze_operant, record, {"response": "response", "outcome": "outcome"})


def live_choice(scale):
    record = cg.choice_record({"blocks": [{"trials": round(2000 * scale), "chooses": 0.7}]})

    def live():
        evidence = cg.ChoiceEvidence()
        for chosen in record.subjects[0].sessions[0].trials["choice"].to_list():
            evidence.choice(chosen)
        return evidence.log10_e_value

    return live, in_one_batch(cg.analyze_choice, record, {"choice": "choice"})


def live_photometry(scale):
    shown = cg.design_record({"groups": {"g": f"{round(200 * scale)}T+"}})
    record = cg.add_signals(shown, {"responses": {"T_on": 2}})
    session = record.subjects[0].sessions[0]

    def live():
        evidence, signal = cg.PhotometryEvidence(20), session.signals["signal"]
        for onset_s in session.events["T_on"]:
            around = slice(*signal.times_s.searchsorted([onset_s - 7, onset_s + 2]))
            evidence.trial(onset_s, signal.times_s[around], signal.values[around])
        return evidence.log10_e_value

    return live, in_one_batch(cg.analyze_photometry, record, {"signal": "signal", "cue": "T_on"})


# The usual size, the baseline, and how closely their answers must agree.
CALLS = {
    "Beta.trace, with intervals": (credible_intervals, "100,000 data", "SciPy", 1e-9),
    "betting_evidence": (betting_evidence, "100,000 scores", "plain Python", 1e-9),
    "change_points": (partial(changes, cg.change_points), "20,000 counts", "ruptures", 0.005),
    "calibrated_changes": (
        partial(changes, lambda counts: [shift.onset for shift in cg.calibrated_changes(counts)]),
        "the same",
        "ruptures",
        0.005,
    ),
    "causal_support": (causal_support, "100 tables", "SciPy's quadrature", 1e-5),
    "PavlovianEvidence": (live_pavlovian, "800 trials", "one batch call", 1e-9),
    "OperantEvidence": (live_operant, "10 hours", "one batch call", 1e-9),
    "ChoiceEvidence": (live_choice, "2,000 trials", "one batch call", 1e-9),
    "PhotometryEvidence": (live_photometry, "200 trials", "one batch call", 1e-9),
}


def main():
    print("| call | usual size | seconds (MB) | growth | baseline | its seconds (MB) | ratio |")
    for name, (_, usual, words, tolerance) in CALLS.items():
        *own, baseline = (
            measured_call(__file__, name, scale, side)
            for scale, side in [*((each, 0) for each in SCALES), (1, 1)]
        )
        np.testing.assert_allclose(own[1].answer, baseline.answer, rtol=tolerance, err_msg=name)
        cells = [f"`{name}`", usual, sized(own), f"{own[2].seconds / own[1].seconds:.1f}", words]
        show_row(cells, own[1], baseline)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(*warm_call(CALLS[sys.argv[1]][0](float(sys.argv[2]))[int(sys.argv[3])]))
    else:
        main()
