"""Parameters that may differ from cue to cue."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from contingo.common.arrays import Floats
from contingo.common.errors import suggest
from contingo.models.model import Model
from contingo.models.observations import Seen


class ByCue(Model):
    """``cues = { A = { alpha = 0.4 } }`` gives a cue, or a context, its own value of any of ``by_cue``."""

    by_cue: ClassVar[tuple[str, ...]] = ("alpha",)

    cues: dict[str, dict[str, float]] = Field(default_factory=dict)

    def each(self, seen: Seen, name: str) -> Floats:
        """A parameter for each stimulus. Contexts take ``<name>_context`` if the model has that."""
        value = self.__dict__[name]
        values = np.where(seen.is_context, self.__dict__.get(name + "_context", value), float(value))
        for cue, own in self.cues.items():
            if name in own and cue in seen.stimuli:
                values[seen.stimuli.index(cue)] = own[name]
        return values

    @model_validator(mode="after")
    def _cues_have_known_parameters(self) -> Self:
        for cue, own in self.cues.items():
            for name, value in own.items():
                if name not in self.by_cue:
                    raise ValueError(
                        f"cue {cue!r} cannot have its own {name!r}. {suggest(name, self.by_cue)}"
                    )
                allowed = self.ranges()[name]
                if not allowed.low <= value <= allowed.high:
                    raise ValueError(f"cue {cue!r}: give {name} from {allowed.low:g} to {allowed.high:g}.")
        return self
