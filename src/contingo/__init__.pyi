from .common.errors import InputError as InputError
from .record import Record as Record
from .record import Session as Session
from .record import Subject as Subject
