"""Who learned that a cue predicts an outcome, when, and on what evidence."""

from contingo.analyses.pavlovian.analysis import analyze_pavlovian
from contingo.analyses.pavlovian.settings import PavlovianSettings

__all__ = ["PavlovianSettings", "analyze_pavlovian"]
