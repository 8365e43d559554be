"""Python imports this at start-up, because a launch puts its folder first on PYTHONPATH.

Every Python that the program starts runs it, however old, so it keeps to syntax that they all read.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))

if sys.version_info[:2] >= (3, 10):
    from superstep_probe import startup

    startup.watch_imports()

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]

# This module hides any other of its name, which must still run.
_own = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as _error:
    if getattr(_error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _own)
