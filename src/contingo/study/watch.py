"""Results that keep up with files as they arrive and grow."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from contingo.common.errors import InputError
from contingo.report.results import Results
from contingo.study.analyze import study_results
from contingo.study.data import Cache
from contingo.study.sources import input_files, load_record
from contingo.study.study import Study

# A verdict's column in a subjects table, how to say it, and the column that says when.
VERDICTS = {
    "learned": ("has learned", "trial_detected"),
    "contingent": ("has decisive evidence of a contingency", "outcome_detected"),
    "responds": ("has a decisive signal", "trial_detected"),
    "changed": ("has changed its choice", "trial_detected"),
    "stable": ("is stable", None),
}
LABELS = ("cue", "response", "stimulus", "edge")


@dataclass(frozen=True)
class Update:
    """The new results and what is new in them. Or a problem, and then the earlier results stay as they were."""

    results: Results | None = None
    news: tuple[str, ...] = ()
    problem: str | None = None


def watch(study: str | PathLike[str], out: str | PathLike[str], *, every_s: float = 2.0) -> Iterator[Update]:
    """Write the results now and whenever a file changes, and yield an update each time, without end.

    Results depend on the files alone, so a restart loses nothing. Files are polled, because the network
    shares on which rigs keep them send no notice of a change.
    """
    if not every_s > 0:
        raise InputError(f"every_s is {every_s}. Give the seconds between looks, above 0.")
    path, cache = Path(study), Cache()
    # A study file that is wrong from the start will not mend itself.
    Study.read(path)
    seen: object = None
    told: list[str] = []
    problem = None
    while True:
        try:
            settings = Study.read(path)
            if (state := _state(path, settings)) != seen:
                seen, results = (
                    state,
                    study_results(path, settings, load_record(settings, path.parent, cache)),
                )
                seen = None  # Until they are written: a file that Excel holds open is tried again.
                results.write(out)
                seen, problem, before, told = state, None, set(told), list(_verdicts(results))
                yield Update(results, tuple(line for line in told if line not in before))
        except (InputError, OSError) as error:
            if str(error) != problem:
                yield Update(problem=(problem := str(error)))
        time.sleep(every_s)


def _state(path: Path, study: Study) -> list[tuple[str, int, int]]:
    names = [path.name, *input_files(study, path.parent)]
    return [(name, (found := (path.parent / name).stat()).st_size, found.st_mtime_ns) for name in names]


def _verdicts(results: Results) -> Iterator[str]:
    for name, table in results.tables.items():
        for row in table.rows(named=True) if name.endswith("/subjects") else ():
            labels = ", ".join(f"{key} {row[key]}" for key in LABELS if row.get(key) not in (None, key))
            for verdict, (words, when) in VERDICTS.items():
                if row.get(verdict):
                    at = f" at {when.removesuffix('_detected')} {row[when]}" if when and row.get(when) else ""
                    yield f"{row['subject']} {words}{at}" + (f" ({labels})." if labels else ".")
