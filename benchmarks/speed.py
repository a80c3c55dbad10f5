"""Every timing in docs/speed.md. It takes about half an hour; each part also runs on its own."""

import calls
import choice
import features
import models
import photometry
import reading
import targets

if __name__ == "__main__":
    for part in (
        features.main,
        calls.main,
        targets.main,
        reading.main,
        models.main,
        choice.speed,
        photometry.speed,
    ):
        part()
