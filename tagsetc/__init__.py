"""tagsetc compiles a tagset, checks corpora against it, and trains a tagger for it.

Every command is a function here. `__init__.pyi` lists the names, and each is imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
