"""pyPhotometry's .ppd: a JSON header, then words whose top 15 bits are a sample and whose last is a line."""

import json
import re

import numpy as np

from contingo.common.errors import InputError
from contingo.readers.dates import date_readings
from contingo.readers.log import Log, edges

MOST_CHANNELS = 8


def is_pyphotometry(head: bytes) -> bool:
    return head[2:3] == b"{" and b'"volts_per_division"' in head


def read_pyphotometry(content: bytes) -> list[Log]:
    """Signals ``analog_1`` ... in volts, and the edges of lines as ``digital_1`` and ``digital_1_off``."""
    first = 2 + int.from_bytes(content[:2], "little")
    header = json.loads(content[2:first])
    version = [int(part) for part in re.findall(r"\d+", str(header.get("version", 0)))]
    channels = header.get("n_analog_signals", 2)
    if not (0 < channels <= MOST_CHANNELS and header["sampling_rate"] > 0):
        raise InputError("the header's channels or sampling rate are damaged. Copy the file again.")
    # Since 1.1, pulsed modes save a sample with the LED on and then one with it off.
    width = 2 if version >= [1, 1] and "pulsed" in header["mode"] else 1
    count = (len(content) - first) // (2 * channels * width)
    words = np.frombuffer(content, "<u2", count * channels * width, first).reshape(count, channels, width)
    times_s = np.arange(count) / header["sampling_rate"]
    log = Log(
        subject=str(header.get("subject_ID") or "") or None,
        start_readings=date_readings(header.get("date_time", "")),
    )
    scales = np.ravel(header["volts_per_division"])
    for channel in range(channels):
        levels = (words[:, channel] >> 1) * float(scales[min(channel, len(scales) - 1)])
        log.add_signal(f"analog_{channel + 1}", times_s, levels[:, 0] - levels[:, 1:].sum(axis=1))
    for line in range(min(header.get("n_digital_signals", 2), channels)):
        log.events = {**log.events, **edges(f"digital_{line + 1}", times_s, words[:, line, 0] & 1 == 1)}
    return [log]
