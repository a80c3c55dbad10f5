"""A simulated session as a rig would have saved it: MED-PC text, one array an event."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from contingo.record import Session

VALUES_A_ROW = 5


def medpc_text(subject: str, session: Session, start: datetime, arrays: Mapping[str, str]) -> str:
    """``arrays`` gives the event that each letter holds, in seconds."""
    end = start + timedelta(seconds=int(session.observed_s) + 1)
    lines = [
        f"Start Date: {start:%m/%d/%y}",
        f"End Date: {end:%m/%d/%y}",
        f"Subject: {subject}",
        "Experiment: SIMULATED",
        "Group: ",
        "Box: 1",
        f"Start Time: {start:%H:%M:%S}",
        f"End Time: {end:%H:%M:%S}",
        "MSN: SIMULATED by Contingo",
    ]
    for letter, event in arrays.items():
        values = [f"{time:13.3f}" for time in session.events[event].tolist()]
        lines.append(f"{letter}:")
        lines += (
            f"{first:6}:" + "".join(values[first : first + VALUES_A_ROW])
            for first in range(0, len(values), VALUES_A_ROW)
        )
    return "\r\n".join([*lines, ""])
