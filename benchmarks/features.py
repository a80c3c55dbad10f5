"""Every feature through Python and the command line, at a small size, a usual one and ten times that."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from measuring import measured_call, run_child, show_row, sized, warm_call
from studies import medpc_study, pavlovian_record, table_study

import contingo as cg

SCALES = (0.1, 1, 10)
DESIGNS = Path(__file__).resolve().parents[1] / "examples" / "designs"


def animals(scale):
    return max(round(24 * scale), 2)


def rig_files(folder, scale):
    return medpc_study(folder, pavlovian_record(animals(scale)))


def operant(folder, scale):
    record = cg.operant_record({"groups": {"g": "VI 30"}, "animals": animals(scale), "sessions": 10})
    return table_study(folder, record, '[operant]\nresponse = "response"\noutcome = "outcome"')


def choice(folder, scale):
    blocks = [{"trials": 1000, "chooses": 0.8}, {"trials": 1000, "chooses": 0.2}]
    record = cg.choice_record({"blocks": blocks, "animals": animals(scale)})
    return table_study(
        folder, record, '[choice]\nchoice = "choice"\nreward = "reward"\nchange = { phase = 2 }'
    )


def photometry(folder, scale):
    shown = cg.design_record({"groups": {"g": "30T+"}, "animals": animals(scale)})
    record = cg.add_signals(shown, {"responses": {"T_on": 2}})
    return table_study(folder, record, '[photometry]\nsignal = "signal"\ncontrol = "control"\ncue = "T_on"')


def learning_rate(folder, scale):
    rows = (f"{2 + n % 40},{1 + (n * 37) % 11 * 50 // (1 + n % 40)}\n" for n in range(round(200 * scale)))
    (folder / "animals.csv").write_text("Inf,R\n" + "".join(rows))
    return written(folder, '[learning_rate]\ntable = "animals.csv"')


def design(folder, scale):
    groups = '[groups]\na = ["!40A+/40B-", "!40AC+/40B-", "#A #C"]\n[models.rescorla_wagner]\n[models.kalman]'
    return written(folder, f"animals = {animals(scale)}\n{groups}")


def bootstrap(folder, scale):
    shutil.copy(DESIGNS / "experiment_3_simulated.csv", folder)
    text = (DESIGNS / "experiment_3.toml").read_text().split("[models.")[0].split("[compare]")[0]
    return written(folder, f"{text}[models.rescorla_wagner]\n[compare]\nbootstrap = {round(30 * scale)}")


def power(folder, scale):
    text = '[groups]\na = "100T+"\n[timing]\ncue_s = 10\n[plan]\nmost_trials = 200\n'
    return written(folder, f"{text}simulations = {round(500 * scale)}")


def written(folder, text):
    (folder / "input.toml").write_text(text)
    return folder / "input.toml"


class Feature(NamedTuple):
    """``answer`` takes from Contingo's results the number that the baseline must give too."""

    usual: str
    prepare: Any
    command: str
    baseline: str
    answer: Any
    tolerance: float = 1e-4


def rescorla_wagner(table, column):
    return lambda found: found[table].filter(model="rescorla_wagner")[column].sum()


FEATURES = {
    "inspect": Feature(
        "480 MED-PC files", rig_files, "inspect", "neuroconv", lambda found: found.events["count"].sum()
    ),
    "convert": Feature(
        "the same",
        rig_files,
        "convert",
        "neuroconv, pandas",
        lambda found: found.record.summary()["events"].sum(),
    ),
    "pavlovian": Feature(
        "the same: 24 animals, 2 cues",
        rig_files,
        "analyze",
        "neuroconv, pynapple",
        lambda found: found["pavlovian/trials"]["cue_time_s"].sum(),
    ),
    "operant": Feature(
        "24 animals, 10 hours each",
        operant,
        "analyze",
        "plain Python",
        lambda found: found["operant/subjects"]["retrospective_bits"].mean(),
    ),
    "choice": Feature(
        "24 animals, 2,000 trials each",
        choice,
        "analyze",
        "SciPy, ruptures",
        lambda found: (
            found["choice/changes"]
            .filter("reversal", measure="choice", method="calibrated")["trial"]
            .median()
        ),
        0.005,
    ),
    "photometry": Feature(
        "24 animals, an hour at 20 Hz",
        photometry,
        "analyze",
        "pandas, pynapple",
        lambda found: found["photometry/subjects"]["amplitude"].mean(),
        0.05,
    ),
    "learning_rate": Feature(
        "200 animals",
        learning_rate,
        "analyze",
        "lifelines",
        lambda found: found["learning_rate/laws"]["exponent"].sum(),
        0.001,
    ),
    "simulate": Feature(
        "2 models, 24 animals, 162 trials",
        design,
        "simulate",
        "cpm-toolbox",
        rescorla_wagner("predictions", "prediction"),
    ),
    "compare": Feature(
        "36 means, 30 resamples", bootstrap, "compare", "cpm-toolbox", rescorla_wagner("comparison", "mse")
    ),
    "plan": Feature(
        "500 animals, 200 trials",
        power,
        "plan",
        "SciPy",
        lambda found: found["power"].filter(question="animal")["power"][-1],
        0.1,
    ),
    "phenomena": Feature(
        "13 models, 31 effects, 8 settings",
        lambda _, scale: round(8 * scale),
        "phenomena",
        "cpm-toolbox",
        rescorla_wagner("phenomena", "shown"),
    ),
}


def arguments(command, source):
    """What the command takes, and its function too."""
    return {"inspect": [source.parent / "raw"], "convert": [source, source.parent / "out.csv"]}.get(
        command, [source]
    )


def in_child(door, name, source):
    """Print the seconds and the answer of a call. Contingo's returns the tables, and draws no report."""
    feature, source = FEATURES[name], Path(source)
    if door == "--baseline":
        import baselines

        seconds, answer = warm_call(lambda: getattr(baselines, name)(source))
    elif name == "phenomena":
        seconds, answer = warm_call(lambda: cg.phenomena(samples=int(source.name)))
    else:
        seconds, answer = warm_call(lambda: getattr(cg, feature.command)(*arguments(feature.command, source)))
    print(seconds, answer if door == "--baseline" else feature.answer(answer))


def main(names=()):
    print("| feature | usual size | Python | command line | growth | baseline | its seconds (MB) | ratio |")
    for name in names or FEATURES:
        feature, python, line = FEATURES[name], [], []
        for scale in SCALES:
            with TemporaryDirectory() as scratch:
                source = feature.prepare(Path(scratch), scale)
                given = ["--samples", source] if name == "phenomena" else arguments(feature.command, source)
                out = [] if name in ("inspect", "convert") else ["--out", Path(scratch, "out")]
                python.append(measured_call(__file__, "--python", name, source))
                line.append(run_child("-m", "contingo", feature.command, *given, *out))
                if scale == 1:
                    baseline = measured_call(__file__, "--baseline", name, source)
        np.testing.assert_allclose(python[1].answer, baseline.answer, rtol=feature.tolerance, err_msg=name)
        growth = max(door[2][0] / door[1][0] for door in (python, line))
        cells = [
            name.replace("_", " "),
            feature.usual,
            sized(python),
            sized(line),
            f"{growth:.1f}",
            feature.baseline,
        ]
        show_row(cells, python[1], baseline)


if __name__ == "__main__":
    in_child(*sys.argv[1:]) if sys.argv[1:2] in (["--python"], ["--baseline"]) else main(sys.argv[1:])
