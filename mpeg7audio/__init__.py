"""Write, validate, read, recognize and search MPEG-7 Audio (ISO/IEC 15938-4) descriptions.

>>> import mpeg7audio
>>> description = mpeg7audio.describe("samples/bell.wav")
>>> description["envelope"].values.shape[1]
34
"""

import lazy_loader

__version__ = "0.2.0.dev1"

# The names in __init__.pyi load on first use, so a command pays only for the libraries it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
