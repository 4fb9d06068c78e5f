"""Team knowledge in PostgreSQL, with the communities in it offered as discovery clues.

The names in ``__all__`` are the public API; every submodule is internal. ``__init__.pyi`` lists
them, and each loads on first use so that the command line starts at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
