"""Starts a script as `python SCRIPT ARGUMENT...` would, after installing the run time."""

import builtins
import os
import sys
from _frozen_importlib_external import SourceFileLoader
from _sitebuiltins import Quitter

import deckgrader_runtime

if deckgrader_runtime.IN_DEBUGGER:
    import deckgrader_debugger  # now, before a student's file can stand in for a module that pdb needs

deckgrader_runtime.install()
# The `site` module, which is not loaded, would have added these.
builtins.exit = builtins.quit = Quitter("exit", "Ctrl-D")

del sys.argv[0]
script = sys.argv[0]
sys.path[1:1] = dict.fromkeys([os.path.dirname(script), os.getcwd()])
main = type(sys)("__main__")
main.__file__ = script
sys.modules["deckgrader_start"], sys.modules["__main__"] = sys.modules["__main__"], main
code = SourceFileLoader("__main__", script).get_code("__main__")
if deckgrader_runtime.IN_DEBUGGER:
    deckgrader_debugger.run(lambda: exec(code, vars(main)))
else:
    exec(code, vars(main))
