"""Reading speed: MED-PC beside neuroconv's reader, a study of 480 files, and a large event table.

    POLARS_MAX_THREADS=1 python benchmarks/reading.py [MILLIONS_OF_EVENTS]

The MED-PC files are the Padilla-Coreano lab's in ../shared/data where present, and otherwise simulated.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from baselines import neuroconv_arrays
from measuring import cpu_s

from contingo.readers.formats import read_logs
from contingo.readers.options import ReadOptions
from contingo.study.sources import read

PADILLA = Path(__file__).resolve().parents[2] / "shared/data/events/padilla-medpc-pavlovian"
EVENTS = {"cue": "S", "food": "Q", "entry": "P", "exit": "N"}


def simulate_files(folder: Path, animals: int, days: int) -> list[Path]:
    random = np.random.default_rng(0)
    for animal, day in np.ndindex(animals, days):
        cues, entries = np.arange(60.0, 3600, 90), np.sort(random.uniform(0, 3590, 1000))
        text = f"Start Date: 03/{day + 1:02}/24\nSubject: R{animal}\nBox: 1\n"
        text += "Start Time: 10:00:00\nEnd Time: 11:01:00\n"
        for name, values in {
            "B": np.zeros(5000),
            "N": entries + 0.01,
            "P": entries,
            "Q": cues + 10,
            "S": cues,
        }.items():
            text += f"{name}:\n" + "".join(
                f"{index:6}:{value:13.3f}\n" for index, value in enumerate(values.tolist())
            )
        (folder / f"R{animal}_{day}.txt").write_text(text, newline="\r\n")
    return sorted(folder.glob("*.txt"))


def medpc(files: list[Path]) -> None:
    """Both readers give every array of every file as numbers."""
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    options = ReadOptions()
    ours = megabytes / cpu_s(lambda: [read_logs(file, options) for file in files])
    print(f"MED-PC, {len(files)} files: {ours:.0f} MB/s (target 150)")
    whole = cpu_s(lambda: read(files[0].parent / "*.txt", time_unit_s=1, events=EVENTS))
    print(f"  to a checked record: {megabytes / whole:.0f} MB/s")
    wanted = {}
    for file in files:
        arrays = read_logs(file, options)[0].arrays or {}
        wanted[file] = {name: name for name in arrays}
        for name, values in neuroconv_arrays(file, wanted[file]).items():
            np.testing.assert_array_equal(np.trim_zeros(values, "b"), np.trim_zeros(arrays[name], "b"))
    theirs = megabytes / cpu_s(lambda: [neuroconv_arrays(*pair) for pair in wanted.items()])
    print(f"  neuroconv, with equal values: {theirs:.1f} MB/s; ratio {ours / theirs:.1f} (target 10)")


def event_table(path: Path, millions: int) -> None:
    random = np.random.default_rng(0)
    names = pl.Series(["cue_on", "cue_off", "food", "poke"])
    with path.open("wb") as file:
        for part in range(millions * 10):
            times = np.cumsum(random.exponential(0.1, 100_000)).round(2)
            rows = {"subject": f"R{part // 20}", "session": part % 20 + 1, "time_s": times}
            pl.DataFrame(rows | {"event": names[random.integers(0, 4, len(times))]}).write_csv(
                file, include_header=not part
            )
    ours = cpu_s(lambda: read(path))
    parsing = cpu_s(lambda: pl.scan_csv(path).select(pl.all().max()).collect(engine="streaming"))
    print(f"Event table, {millions} million rows: {ours:.1f} s")
    print(f"  polars' parsing alone: {parsing:.1f} s; ratio {ours / parsing:.1f} (no target)")


def main() -> None:
    with TemporaryDirectory() as scratch:
        simulated = simulate_files(Path(scratch), 24, 20)
        medpc(sorted(PADILLA.glob("*.txt")) or simulated[:50])
        study = cpu_s(lambda: read(scratch, events=EVENTS))
        print(f"Simulated study, {len(simulated)} MED-PC files to a record: {study:.2f} s (target 2)")
        event_table(Path(scratch, "events.csv"), int(sys.argv[1]) if len(sys.argv) > 1 else 5)


if __name__ == "__main__":
    main()
