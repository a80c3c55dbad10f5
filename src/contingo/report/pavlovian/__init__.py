"""The Pavlovian part of the report."""

from contingo.report.pavlovian.section import pavlovian_section

__all__ = ["pavlovian_section"]
