"""The structure learning model of Madarasz, LeDoux & Johansen."""

import numpy as np

from contingo.models.graph_counts import Counts, count_observations
from contingo.models.graph_model import GraphModel, Weighed, weigh
from contingo.models.model import Learned, parameter
from contingo.models.observations import Observations
from contingo.stats.graph_evidence import Causes


class SLM(GraphModel):
    """A cue's strength is the posterior probability that it has a link to the outcome.

    ``p_null`` is the prior of the graph without links. ``alpha`` weighs the context's path through a cue.
    """

    p_null: float = parameter(0.9, 0.000001, 0.999999)
    alpha: float = parameter(0.5, 0, 1)
    background_a: float = parameter(1.0, 0.05, 50, log=True, free=False)
    background_b: float = parameter(1.0, 0.05, 50, log=True, free=False)

    def learn(self, seen: Observations) -> Learned:
        counts = seen.once("counts", lambda: count_observations(seen, self.outside_bins))
        # No weighing depends on p_null or alpha, so a fit of those two does it once.
        weighed = seen.once(
            "weighed", lambda: self.weighed(seen, counts), self.background_a, self.background_b
        )
        share = counts.cued / np.maximum(counts.in_context, 1)
        return self.report(
            seen, counts, self.average(counts, weighed, self.p_null, self.alpha * share, both=False)
        )

    def uniform_causes(self, counts: Counts) -> Causes:
        a, b = np.ones((2, len(counts.names)))
        a[0], b[0] = self.background_a, self.background_b
        return self.causes(counts, a, b)

    def weighed(self, seen: Observations, counts: Counts) -> Weighed:
        return weigh(counts, self.uniform_causes(counts))._replace(means=np.empty((0, 0, 0)))
