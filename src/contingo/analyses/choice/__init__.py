"""Probabilities of choice, their stability and their changes (Gallistel & Latham 2022, section 7)."""

from contingo.analyses.choice.analysis import analyze_choice
from contingo.analyses.choice.settings import ChoiceSettings

__all__ = ["ChoiceSettings", "analyze_choice"]
