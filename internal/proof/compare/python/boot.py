"""Loads the probe by its path, so that the project's import path stays as it is.

As a script it is the driver. Run by a rewritten module, it starts to capture calls.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

HOME = Path(__file__).parent
if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("comparing needs Python 3.9 or later")
spec = importlib.util.spec_from_file_location("pawl_probe", HOME / "pawl_probe" / "__init__.py")
if spec is None:
    sys.exit("the probe is missing")
sys.modules["pawl_probe"] = importlib.util.module_from_spec(spec)
if __name__ == "__main__":
    importlib.import_module("pawl_probe.driver").main(HOME, sys.argv[1])
else:
    importlib.import_module("pawl_probe.capture").start(HOME)
