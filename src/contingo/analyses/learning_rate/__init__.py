"""The informativeness law and its rivals (Gallistel & Latham 2022, section 5.1)."""

from contingo.analyses.learning_rate.analysis import analyze_learning_rate
from contingo.analyses.learning_rate.settings import LearningRateSettings

__all__ = ["LearningRateSettings", "analyze_learning_rate"]
