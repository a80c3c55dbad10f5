"""The parameter learning model of Madarasz, LeDoux & Johansen."""

import numpy as np

from contingo.models.graph_counts import count_observations
from contingo.models.graph_model import GraphModel, weigh
from contingo.models.model import Learned, parameter
from contingo.models.observations import Observations


class PLM(GraphModel):
    """Every link exists, and has a Beta(a, b) prior on its weight. ``edge`` is that from context to cue.

    The prediction is the outcome's probability, given what is present and the posterior mean weights.
    """

    background_a: float = parameter(1.0, 0.05, 50, log=True)
    background_b: float = parameter(1.0, 0.05, 50, log=True)
    context_a: float = parameter(1.0, 0.05, 50, log=True)
    context_b: float = parameter(1.0, 0.05, 50, log=True)
    cue_a: float = parameter(1.0, 0.05, 50, log=True)
    cue_b: float = parameter(1.0, 0.05, 50, log=True)
    edge_a: float = parameter(1.0, 0.05, 50, log=True)
    edge_b: float = parameter(1.0, 0.05, 50, log=True)

    def null_prior(self) -> float | None:
        return None

    def learn(self, seen: Observations) -> Learned:
        counts, p_null = (
            seen.once("counts", lambda: count_observations(seen, self.outside_bins)),
            self.null_prior(),
        )
        a, b = (
            np.where(counts.is_cue, self.cue_a, self.context_a),
            np.where(counts.is_cue, self.cue_b, self.context_b),
        )
        a[0], b[0] = self.background_a, self.background_b
        weighed = weigh(
            counts, self.causes(counts, a, b, all_linked=p_null is None), self.edge_a, self.edge_b
        )
        if p_null is None:
            weighed = weighed._replace(edge=counts.is_cue.astype(float))
        edge_weight = (counts.cued + self.edge_a) / (counts.in_context + (self.edge_a + self.edge_b))
        return self.report(seen, counts, weighed, p_null, edge_weight, both=True)
