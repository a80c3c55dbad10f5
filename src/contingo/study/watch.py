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
from contingo.study.study import Study

# For each subjects table: a verdict's column, the column that says when, and how to say it.
VERDICTS = {
    "pavlovian/subjects": [("learned", "trial_detected", "has learned at trial {}")],
    "operant/subjects": [
        ("contingent", "outcome_detected", "has earned its outcomes, on the evidence of the first {}")
    ],
    "photometry/subjects": [("responds", "trial_detected", "has a decisive signal at trial {}")],
    "choice/subjects": [
        ("changed", "change_trial_detected", "has changed its choice, {} trials after the change"),
        ("trial_settled", "trial_settled", "has been stable since trial {}"),
    ],
}
LABELS = ("cue", "response", "stimulus", "edge")


@dataclass(frozen=True)
class Update:
    """The new results and what is new in them. Or a problem, and then the earlier results stay."""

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
                results = study_results(path, settings, settings.record(path.parent, cache))
                seen = None  # Until they are written: a file that Excel holds open is tried again.
                results.write(out)
                seen, problem, before, told = state, None, set(told), list(_verdicts(results))
                yield Update(results, tuple(line for line in told if line not in before))
        except (InputError, OSError) as error:
            if str(error) != problem:
                yield Update(problem=(problem := str(error)))
        time.sleep(every_s)


def _state(path: Path, study: Study) -> list[tuple[str, int, int]]:
    names = [path.name, *study.inputs(path.parent)]
    return [(name, (found := (path.parent / name).stat()).st_size, found.st_mtime_ns) for name in names]


def _verdicts(results: Results) -> Iterator[str]:
    for name, verdicts in VERDICTS.items():
        for row in results[name].rows(named=True) if name in results.tables else ():
            labels = ", ".join(f"{key} {row[key]}" for key in LABELS if row.get(key) not in (None, key))
            for verdict, when, words in verdicts:
                if row.get(verdict):
                    yield f"{row['subject']} {words.format(row[when])}" + (f" ({labels})." if labels else ".")
