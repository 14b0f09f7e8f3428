"""The `gpulife` command that the wheel installs. The whole program is in `gpulife._native`.

This is a package of its own because importing `gpulife` loads NumPy, which takes longer than most commands do, and
starts threads before the program has set up its environment.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    """Runs this process's command line, and returns the exit status."""
    package = find_spec("gpulife")
    spec = package and PathFinder.find_spec("gpulife._native", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ImportError("gpulife is not wholly installed; install its wheel again")
    native = module_from_spec(spec)
    spec.loader.exec_module(native)
    # Python's own handler would only take a note of Ctrl-C, to act on when the program is over.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return int(native.main(["gpulife", *sys.argv[1:]], os.environ))
