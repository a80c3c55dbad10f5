"""What the four models of Madarasz, LeDoux & Johansen share: graphs, their posterior, and a prediction.

A graph here is a set of links to the outcome. The edge from the context to each linked cue is summed out
apart, because it bears only on how often that cue occurs. With one cue and one context, that gives the six
graphs.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.compiled import compiled
from contingo.models.graph_counts import MOST_COUNTS, Counts, check_size
from contingo.models.model import Learned, State, TrialModel
from contingo.models.observations import Observations
from contingo.stats.graph_evidence import Causes, graph_evidence
from contingo.stats.noisy_or import log_beta

SIX_GRAPHS = ("1", "2", "3", "4", "5", "6")


class Weighed(NamedTuple):
    """By row of counts: each graph's log evidence and mean weights, and each cue's chance of a context edge.

    Every graph but the first has its share of 1 - p_null in its evidence already.
    """

    graphs: Integers
    log_evidence: Floats
    means: Floats
    edge: Floats
    error: float


class Averaged(NamedTuple):
    weighed: Weighed
    posterior: Floats
    predictions: Floats

    def six_graphs(self) -> Floats:
        """With one context and one cue: the four sets of links, the cue's split by the context edge."""
        posterior, edge = self.posterior[:, [0, 2, 1, 1, 3, 3]], self.weighed.edge[:, 2:]
        posterior[:, 2::2] *= 1 - edge
        posterior[:, 3::2] *= edge
        return posterior


class GraphModel(TrialModel):
    """With ``background = false``, the outcome has a rate of its own when no parent is present."""

    bin_s: float | None = Field(60.0, ge=0.001)
    outside_bins: int = Field(5, ge=0, le=10_000_000)
    background: bool = True
    combination: Literal["noisy_or", "rectified"] = "noisy_or"
    preventive: bool = False

    def causes(self, counts: Counts, a: Floats, b: Floats, *, all_linked: bool = False) -> Causes:
        absent = () if all_linked else (0,)
        of_cue, cues = (*absent, 1, -1) if self.preventive else (*absent, 1), sum(counts.is_cue.tolist())
        choices = ((1,), *[(*absent, 1)] * (len(a) - cues - 1), *[of_cue] * cues)
        check_size(len(counts.outcomes) * math.prod(map(len, choices)) * len(a), MOST_COUNTS)
        return Causes(choices, a, b, not self.background, self.combination == "rectified")

    def average(
        self, counts: Counts, weighed: Weighed, p_null: float | None, indirect: Floats, both: bool
    ) -> Averaged:
        """Average the graphs' predictions. ``p_null`` is None where the first graph is no empty one.

        In a context test, the context brings each cue to mind with the strength ``indirect``. That path
        counts where the context has no link of its own, or with ``both`` in either case.
        """
        belief = (weighed.graphs, weighed.log_evidence, weighed.means, math.nan if p_null is None else p_null)
        rectified = self.combination == "rectified"
        return Averaged(
            weighed,
            *_predict(*belief, counts.tested, counts.is_cue, weighed.edge * indirect, both, rectified),
        )

    def report(self, seen: Observations, counts: Counts, averaged: Averaged) -> Learned:
        """From rows of counts to the animal's steps."""
        weighed, posterior, by_row = averaged
        predictions = np.zeros(len(seen.present))
        predictions[seen.asked] = by_row[counts.row]
        if not seen.keeps_state:
            return Learned(predictions, error=weighed.error)
        graphs, nodes = weighed.graphs[:, 1:], counts.names[1:]
        states = [State("link", posterior @ (graphs > 0), nodes)]
        if self.preventive:
            states.append(State("preventive link", posterior @ (graphs < 0), nodes))
        if weighed.means.shape[1] == len(graphs):
            states.append(
                State("weight", np.einsum("rg,gc,rgc->rc", posterior, graphs, weighed.means[:, :, 1:]), nodes)
            )
        if graphs.shape == (4, 2) and counts.is_cue[2]:
            states.append(State("graph", averaged.six_graphs(), SIX_GRAPHS))
        for index, state in enumerate(states):
            values = np.zeros((len(predictions), state.values.shape[1]))
            values[seen.asked] = state.values[counts.row]
            states[index] = state._replace(values=values)
        return Learned(predictions, states, weighed.error)


def weigh(counts: Counts, causes: Causes, edge_a: float = 1.0, edge_b: float = 1.0) -> Weighed:
    """Weigh the graphs on the outcomes, and on how often each cue occurs."""
    edge, log_odds, log_shares = _edges(
        counts.edge_counts,
        counts.in_any_context,
        counts.everywhere,
        counts.is_cue,
        causes.graphs,
        edge_a,
        edge_b,
    )
    found = graph_evidence(causes, counts.patterns, counts.outcomes, counts.blanks, log_odds=log_odds)
    return Weighed(
        causes.graphs, found.log_evidence + log_shares, found.means, edge, max(found.error.tolist())
    )


@compiled
def _edges(
    cued: Floats,
    in_context: Floats,
    everywhere: Floats,
    is_cue: Booleans,
    graphs: Integers,
    a: float,
    b: float,
) -> tuple[Floats, Floats, Floats]:
    """A linked cue's chance of a context edge, and the log factor that its link gains by having two forms.

    Then the sum of those factors for each graph, which includes the equal prior of all but the first.
    """
    edge, log_odds, log_shares = (
        np.zeros(cued.shape),
        np.zeros(cued.shape),
        np.zeros((len(cued), len(graphs))),
    )
    forms = 0.0
    for graph in range(1, len(graphs)):
        own_forms = 1.0
        for cause in range(len(is_cue)):
            own_forms *= 2.0 if is_cue[cause] and graphs[graph, cause] else 1.0
        forms += own_forms
    for row in range(len(cued)):
        for cause in range(len(is_cue)):
            count, log_ratio = cued[row, cause], 0.0
            if in_context[row, 0]:  # Under a lesion, the cue has one rate in every graph.
                log_ratio = log_beta(a + count, b + in_context[row, 0] - count) - log_beta(a, b)
                log_ratio -= log_beta(1 + count, 1 + everywhere[row, 0] - count)
            if is_cue[cause]:
                log_odds[row, cause] = max(log_ratio, 0.0) + math.log1p(math.exp(-abs(log_ratio)))
                edge[row, cause] = math.exp(log_ratio - log_odds[row, cause])
            for graph in range(len(graphs)):
                log_shares[row, graph] += log_odds[row, cause] * abs(graphs[graph, cause])
        for graph in range(1, len(graphs) if graphs[0, 1] == 0 else 0):
            log_shares[row, graph] -= math.log(forms)
    return edge, log_odds, log_shares


@compiled
def _predict(
    graphs: Integers,
    log_evidence: Floats,
    means: Floats,
    p_null: float,
    tested: Booleans,
    is_cue: Booleans,
    indirect: Floats,
    both: bool,
    rectified: bool,
) -> tuple[Floats, Floats]:
    """The posterior over graphs and the averaged prediction. Without ``means``, every link has strength 1."""
    posterior, predictions = np.empty(log_evidence.shape), np.zeros(len(tested))
    for row in range(len(tested)):
        peak, total, cued = -math.inf, 0.0, False
        for graph in range(len(graphs)):
            prior = 1.0 if math.isnan(p_null) else 1 - p_null if graph else p_null
            posterior[row, graph] = log_evidence[row, graph] + math.log(prior)
            peak = max(peak, posterior[row, graph])
        for cause in range(len(is_cue)):
            cued |= tested[row, cause] and is_cue[cause]
        for graph in range(len(graphs)):
            chance, spared, direct = 0.0, 1.0, False
            for cause in range(1, len(is_cue)):  # Contexts come before cues.
                link = graphs[graph, cause]
                weight = means[row, graph, cause] if means.shape[1] else 1.0 * abs(link)
                if tested[row, cause] and link < 0:
                    spared *= 1 - weight
                elif tested[row, cause] or (link > 0 and not cued and (both or not direct)):
                    direct |= tested[row, cause] and link > 0
                    weight *= 1.0 if tested[row, cause] else indirect[row, cause]
                    chance = min(chance + weight, 1.0) if rectified else chance + weight * (1 - chance)
            posterior[row, graph] = math.exp(posterior[row, graph] - peak)
            total += posterior[row, graph]
            # A preventer with nothing to prevent predicts minus its strength.
            predictions[row] += posterior[row, graph] * (chance * spared if chance else spared - 1)
        predictions[row] /= total
        for graph in range(len(graphs)):
            posterior[row, graph] /= total
    return posterior, predictions
