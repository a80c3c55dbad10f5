"""The temporal map: subjects, their sessions, and what happened when."""

from contingo.record.notes import Note
from contingo.record.record import Record, Subject
from contingo.record.session import Session, Signal

__all__ = ["Note", "Record", "Session", "Signal", "Subject"]
