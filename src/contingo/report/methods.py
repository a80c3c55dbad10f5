"""A paragraph for a paper's methods section, and what to cite."""

from contingo.analyses.pavlovian import PavlovianSettings
from contingo.report.blocks import Paragraph, Section

GALLISTEL_LATHAM = (
    "Gallistel, C. R., & Latham, P. E. (2022). Bringing Bayes and Shannon to the study of behavioural and "
    "neurobiological timing and associative learning. Timing & Time Perception. doi:10.1163/22134468-bja10069"
)
VILLE = "Ville, J. (1939). Étude critique de la notion de collectif. Gauthier-Villars."
SENTENCES = {
    "operant": "Prospective and retrospective associations between responses and outcomes were computed from "
    "their mean waits, outcome by outcome.",
    "choice": "Choice probabilities were estimated trial by trial from Beta posteriors.",
    "photometry": "Event-locked segments of the signal were correlated with templates that left out the "
    "trial itself, and the mean correlation was estimated from a Normal-gamma posterior.",
    "learning_rate": "Outcomes to acquisition were regressed on informativeness in logarithmic "
    "coordinates, with animals that never learned as censored.",
}


def methods_section(version: str, analyses: list[str], pavlovian: PavlovianSettings | None) -> Section:
    sentences = [
        f"Data were analysed with Contingo {version}. Association, contingency and the signed nD_KL "
        "statistic follow Gallistel and Latham (2022). Verdicts rest on e-values, which keep their error "
        "rate however often the data are examined (Ville, 1939).",
        *([_pavlovian(pavlovian)] if pavlovian else []),
        *(SENTENCES[name] for name in analyses if name in SENTENCES),
    ]
    return Section(
        "Methods and citations", [Paragraph(text) for text in (" ".join(sentences), GALLISTEL_LATHAM, VILLE)]
    )


def _pavlovian(settings: PavlovianSettings) -> str:
    return (
        "On each Pavlovian trial, responding in the cue was ranked against equal windows of the preceding "
        f"interval, leaving out {settings.after_outcome_s:g} s after each outcome and allowing for the "
        "moments at which the cue could have come. An animal was taken to have learned when the e-value "
        f"accumulated from these ranks reached {1 / settings.alpha:.4g} (alpha = {settings.alpha:g} for "
        "each animal, over all its cues and measures). Rates are posterior means under Jeffreys priors, "
        f"and contingency assumes a temporal resolution of {settings.resolution_s:g} s. Groups were "
        "compared by permutation log-rank tests with Holm's correction, in which animals that did not "
        "learn were censored at their last trial."
    )
