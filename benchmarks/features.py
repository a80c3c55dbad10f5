"""Every feature through Python and the command line, at a small size, a usual one and ten times that."""

import csv
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import run_child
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


# What each row does, its usual size, how its input is made, and its command.
FEATURES = {
    "inspect": ("480 MED-PC files", rig_files, "inspect"),
    "convert": ("the same", rig_files, "convert"),
    "analyze: Pavlovian": ("the same: 24 animals, 2 cues", rig_files, "analyze"),
    "analyze: operant": ("24 animals, 10 hours each", operant, "analyze"),
    "analyze: choice": ("24 animals, 2,000 trials each", choice, "analyze"),
    "analyze: photometry": ("24 animals, an hour at 20 Hz", photometry, "analyze"),
    "analyze: learning rate": ("200 animals", learning_rate, "analyze"),
    "simulate": ("2 models, 24 animals, 162 trials", design, "simulate"),
    "compare": ("36 means, 30 resamples", bootstrap, "compare"),
    "plan": ("500 animals, 200 trials", power, "plan"),
    "phenomena": ("13 models, 31 effects, 8 settings", lambda _, scale: round(8 * scale), "phenomena"),
}


def arguments(command, source, folder):
    if command == "phenomena":
        return ["--samples", source, "--out", folder / "out"]
    return {"inspect": [folder / "raw"], "convert": [source, folder / "out.csv"]}.get(
        command, [source, "--out", folder / "out"]
    )


def in_python(command, first, second, *_):
    """Print the seconds that the second of two calls takes: tables, without drawing the report."""
    for _ in range(2):
        start = time.perf_counter()
        if command == "phenomena":
            cg.phenomena(samples=int(second))
        else:
            getattr(cg, command)(*([first, second] if command == "convert" else [first]))
    print(time.perf_counter() - start)


def plain_reading_s(folder):
    """The baseline: plain Python splits the same text files into cells, and does nothing with them."""
    start = time.perf_counter()
    for path in [*folder.glob("raw/*.txt"), *folder.glob("events*.csv")]:
        with path.open() as file:
            for _ in csv.reader(file) if path.suffix == ".csv" else map(str.split, file):
                pass
    return time.perf_counter() - start


def main(names=()):
    print("Seconds (peak MB) at a tenth of the usual size, the usual size, and ten times that")
    print("| feature | usual size | Python | command line | growth | plain reading |")
    for name, (usual, prepare, command) in FEATURES.items():
        if names and not any(part in name for part in names):
            continue
        python, line, plain = [], [], []
        for scale in SCALES:
            with TemporaryDirectory() as scratch:
                given = arguments(command, prepare(Path(scratch), scale), Path(scratch))
                _, megabytes, printed = run_child(__file__, "--call", command, *given, "")
                python.append((float(printed[-1]), megabytes))
                line.append(run_child("-m", "contingo", command, *given)[:2])
                plain.append(plain_reading_s(Path(scratch)))
        cells = [", ".join(f"{s:.2g} ({mb:.0f})" for s, mb in door) for door in (python, line)]
        growth = max(door[2][0] / door[1][0] for door in (python, line))
        reading = f"{plain[1]:.2g}" if plain[1] > 0.002 else ""
        print(f"| {name} | {usual} | {cells[0]} | {cells[1]} | {growth:.1f} | {reading} |", flush=True)


if __name__ == "__main__":
    in_python(*sys.argv[2:]) if sys.argv[1:2] == ["--call"] else main(sys.argv[1:])
