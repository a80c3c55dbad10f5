"""What looks like a slip in a lab's files, and is only pointed out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise
from statistics import median

import numpy as np

from contingo.common.text import plain_name
from contingo.readers.log import Log
from contingo.study.sessions import FEWEST_TELLING_EVENTS, by_subject, fingerprint


def find_oddities(logs: Sequence[Log]) -> None:
    """Note what looks like a restart, or like a session filed under the wrong animal."""
    for sessions in by_subject(logs).values():
        usual_s = median(_length_s(log) for log in sessions)
        dated = [(log, log.start) for log in sessions if log.start]
        one_a_day = len({start.date() for _, start in dated}) > 0.8 * len(dated)
        for (first, earlier), (second, later) in pairwise(dated):
            changed = first.details.get("program") != second.details.get("program")
            if earlier.date() != later.date():
                continue
            if earlier < later < earlier + timedelta(seconds=_length_s(first) - 60) or (
                earlier == later and first.header_s
            ):
                doubt = f"overlaps session {second.session}, so one may belong to another animal"
            elif _length_s(first) < max(usual_s, _length_s(second)) / 2 or (changed and one_a_day):
                doubt = f"looks like a false start, since session {second.session} follows on the same day"
            elif one_a_day:
                doubt = f"shares its day with session {second.session}, which is unusual for this animal"
            else:
                continue
            first.note(
                "caution", f"This session {doubt}. It is kept: [[exclude]] or [[correct]] it if need be."
            )
    alike = defaultdict(list)
    for log in logs:
        if log.event_count >= FEWEST_TELLING_EVENTS and not log.simulated:
            alike[log.event_count, log.extent()].append(log)
    for candidates in alike.values():
        originals: dict[object, Log] = {}
        for log in candidates if len(candidates) > 1 else []:
            if (twin := originals.setdefault(fingerprint(log), log)) is not log:
                log.note(
                    "caution", f"Every event is the same as in session {twin.session} of {twin.subject}."
                )


def likely_aliases(logs: Iterable[Log]) -> dict[str, str]:
    """Names such as ``331`` beside ``M331``, each with the name that has more sessions."""
    counts = Counter(str(log.subject) for log in logs)
    fuller = defaultdict(list)
    for name in counts:
        for short in {plain_name(name), re.sub(r"^\D+", "", name)} - {""}:
            fuller[short].append(name)
    return {
        name: others[0]
        for name in counts
        if len(others := [each for each in fuller[plain_name(name)] if counts[each] > 2 * counts[name]]) == 1
    }


def _length_s(log: Log) -> float:
    if log.spans is None:
        return log.extent()[1] - log.begin_s
    return float(np.ptp(log.spans)) if log.spans.size else 0.0
