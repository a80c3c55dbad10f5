"""From conditioning logs to who learned, when, on what evidence, and by which model."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use, so that importing Contingo costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
