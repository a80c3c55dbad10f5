"""After Van Hamme & Wasserman (1994): absent cues learn too, in the opposite direction."""

from contingo.models.model import parameter
from contingo.models.rescorla_wagner import RescorlaWagner


class VanHammeWasserman(RescorlaWagner):
    """Rescorla-Wagner, in which a cue that has been met before learns at ``alpha_absent`` while absent."""

    alpha_absent: float = parameter(-0.1, -1, 0)

    def absent_rate(self) -> float:
        return self.alpha_absent
