"""Evidence of a cue response in a recorded signal (Gallistel & Latham 2022, section 8.1)."""

from contingo.analyses.photometry.analysis import analyze_photometry
from contingo.analyses.photometry.settings import PhotometrySettings

__all__ = ["PhotometrySettings", "analyze_photometry"]
