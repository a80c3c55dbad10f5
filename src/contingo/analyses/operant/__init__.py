"""Which act earned the outcome (Gallistel & Latham 2022, section 6)."""

from contingo.analyses.operant.analysis import OperantSettings, analyze_operant

__all__ = ["OperantSettings", "analyze_operant"]
