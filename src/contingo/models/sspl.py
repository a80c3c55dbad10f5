"""Switching from structure to parameter learning (Madarasz, LeDoux & Johansen)."""

import numpy as np

from contingo.models.graph_counts import Counts, count_observations
from contingo.models.graph_model import Weighed, weigh
from contingo.models.observations import Observations
from contingo.models.slm import SLM
from contingo.stats.graph_evidence import graph_evidence

# Where weights must be sampled, graphs this many nats behind the best keep their prior weights.
NEGLIGIBLE_NATS = 12.0


class SSPL(SLM):
    """The first session sets the posterior over graphs, as in SLM. Later ones teach only the weights."""

    def weighed(self, seen: Observations, counts: Counts) -> Weighed:
        causes = self.uniform_causes(counts)
        first = count_observations(seen, self.outside_bins, later=False)
        later = count_observations(seen, self.outside_bins, first=False)
        structure = weigh(first, causes)
        settled = structure.log_evidence[-1]
        matters = settled > settled[1:].max() - NEGLIGIBLE_NATS
        weights = graph_evidence(causes, later.patterns, later.outcomes, later.blanks, separately=matters)
        means = np.where(
            np.isnan(weights.log_evidence)[:, :, None], 0.5 * np.abs(causes.graphs), weights.means
        )
        step = np.unique(counts.row, return_index=True)[1]
        rows, error = first.row[step], max(structure.error, weights.error.max())
        return Weighed(
            causes.graphs, structure.log_evidence[rows], means[later.row[step]], structure.edge[rows], error
        )
