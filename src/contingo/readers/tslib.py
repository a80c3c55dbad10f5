"""The Experiment structure of Gallistel's TSlib (TSsystem)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from contingo.readers.log import Log, in_seconds, split_by_code
from contingo.readers.matlab import as_moment, as_text, elements


def read_tslib(experiment: Mapping[str, Any], unit_s: float | None) -> list[Log]:
    codes = experiment.get("EventCodes")
    names = {str(as_text(code)): name for name, code in codes.items()} if isinstance(codes, Mapping) else {}
    logs = []
    for subject in elements(experiment["Subject"], "SubId", (int, float, str)):
        for number, session in enumerate(elements(subject["Session"], "TSData", np.ndarray), 1):
            times, logged = np.asarray(session["TSData"], dtype=np.float64).reshape(-1, 2).T
            logs.append(
                Log(
                    split_by_code(in_seconds(times, unit_s), logged),
                    subject=as_text(subject["SubId"]),
                    session=str(number),
                    phase=as_text(session.get("Phase", "")),
                    start=as_moment(session.get("MatlabStartDate", ())),
                    details=_fields(session, "Box", "Program", "Experiment"),
                    subject_details=_fields(subject, "Strain", "Sex"),
                    code_names=names,
                )
            )
    return logs


def _fields(structure: Mapping[str, Any], *names: str) -> dict[str, str]:
    return {name.lower(): text for name in names if (text := as_text(structure.get(name, "")))}
