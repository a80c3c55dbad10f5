"""MATLAB files, which hold either a TSlib experiment or a Bpod session."""

import struct
import subprocess
import sys
import warnings
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from contingo.common.errors import InputError
from contingo.readers.options import MOST_UNPACKED_BYTES

# MATLAB counts days from year 0, and Python from year 1.
MATLAB_DAYS_AHEAD = 366
HEADER_BYTES, COMPRESSED = 128, 15


def read_structures(path: Path) -> dict[str, Any]:
    from pymatreader import read_mat

    _refuse_damage(path)
    with warnings.catch_warnings(action="ignore"):
        content: dict[str, Any] = read_mat(path, variable_names=["Experiment", "SessionData"])
    if not content.keys() & {"Experiment", "SessionData"}:
        raise InputError("this MATLAB file holds neither TSlib's Experiment nor Bpod's SessionData.")
    return content


def _refuse_damage(path: Path) -> None:
    """SciPy's reader can crash the interpreter on a damaged file, which would stop a whole study."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        if header.startswith(b"MATLAB 7.3"):
            return
        unpacked = 0
        while tag := file.read(8):
            kind, size = struct.unpack("<II" if header.endswith(b"IM") else ">II", tag)
            if kind != COMPRESSED:
                _try_apart(path)
                return
            # MATLAB compresses by default, and then a checksum vouches for the content.
            stream, packed = zlib.decompressobj(), file.read(size)
            while not stream.eof:
                part = stream.decompress(packed, 1 << 24)
                packed, unpacked = stream.unconsumed_tail, unpacked + len(part)
                if unpacked > MOST_UNPACKED_BYTES:
                    raise InputError(f"a file may unpack to {MOST_UNPACKED_BYTES:,} bytes. Split it.")
                if not part and not stream.eof:
                    raise InputError("the file is cut short. Copy it again.")


def _try_apart(path: Path) -> None:
    """Read a file that has no checksum in another process first."""
    trial = [
        sys.executable,
        "-P",
        "-c",
        "import sys, scipy.io; scipy.io.loadmat(sys.argv[1])",
        str(path.resolve()),
    ]
    if subprocess.run(trial, capture_output=True, timeout=30 + path.stat().st_size / 1e6).returncode:
        raise InputError("this MATLAB file is damaged or incomplete. Copy it again.")


def elements(structure: Any, key: str, single: type | tuple[type, ...]) -> list[Mapping[str, Any]]:
    """The elements of a structure array, which arrives as one structure of lists.

    An array of one arrives bare, and is known by its field ``key`` being of the type ``single``.
    """
    if isinstance(structure, list):
        return structure
    if not isinstance(structure, Mapping):
        return []
    if isinstance(structure[key], single):
        return [structure]
    return [dict(zip(structure, values, strict=True)) for values in zip(*structure.values(), strict=True)]


def as_text(value: Any) -> str | None:
    if np.size(value) != 1:
        return None
    value = np.asarray(value).item()
    return (value.strip() if isinstance(value, str) else f"{value:.15g}") or None


def as_moment(day_number: Any) -> datetime | None:
    if np.size(day_number) != 1 or not MATLAB_DAYS_AHEAD + 1 < (days := float(day_number)) < 3e6:
        return None
    return datetime.min + timedelta(seconds=round((days - MATLAB_DAYS_AHEAD - 1) * 86400))
