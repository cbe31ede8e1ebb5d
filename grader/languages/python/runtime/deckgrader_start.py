"""Starts a script as `python SCRIPT ARGUMENT...` would, after installing the run time."""

import builtins
import os
import sys
from _frozen_importlib_external import SourceFileLoader
from _sitebuiltins import Quitter

import deckgrader_runtime

deckgrader_runtime.install()
# The `site` module, which is not loaded, would have added these.
builtins.exit = builtins.quit = Quitter("exit", "Ctrl-D")

del sys.argv[0]
script = sys.argv[0]
sys.path[1:1] = dict.fromkeys([os.path.dirname(script), os.getcwd()])
main = type(sys)("__main__")
main.__file__ = script
sys.modules["deckgrader_start"], sys.modules["__main__"] = sys.modules["__main__"], main
exec(SourceFileLoader("__main__", script).get_code("__main__"), vars(main))
