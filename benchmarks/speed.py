"""Every timing in docs/speed.md. It takes about twenty minutes; each part also runs on its own."""

import os
import subprocess
import sys
from pathlib import Path

ONE_CORE = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PARTS = {
    "features.main": {},
    "calls.main": {},
    **dict.fromkeys(
        ["targets.main", "reading.main", "models.main", "choice.speed", "photometry.speed"], ONE_CORE
    ),
}

if __name__ == "__main__":
    for part, limits in PARTS.items():
        command = [sys.executable, "-c", f"import {part.split('.')[0]}; {part}()"]
        subprocess.run(command, cwd=Path(__file__).parent, env=os.environ | limits, check=True)
