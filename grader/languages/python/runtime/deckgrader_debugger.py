"""Runs a program under pdb, which keeps the keyboard while the program reads its case from a file."""

import os
import pdb
import sys
import traceback

import deckgrader_runtime


def is_own(file):
    return os.path.abspath(file) in os.environ["DECKGRADER_SOURCES"].split(os.pathsep)


class Debugger(pdb.Pdb):
    def do_quit(self, argument):
        """Leave the debugger and the program."""
        # An exception could be caught by the student's code, or by the driver.
        self.message("")
        os._exit(0)

    do_q = do_exit = do_EOF = do_quit

    def stop_in_own_code(self):
        def on_call(frame, event, argument):
            if not is_own(frame.f_code.co_filename):
                return None
            self.set_trace(frame)
            return self.trace_dispatch

        sys.settrace(on_call)


def run(program):
    keyboard, screen = open(os.dup(0)), open(os.dup(1), "w", buffering=1)  # noqa: SIM115
    os.dup2(os.open(os.environ["DECKGRADER_INPUT"], os.O_RDONLY), 0)
    sys.stdout = deckgrader_runtime.unbuffered(1)
    debugger = Debugger(stdin=keyboard, stdout=screen, skip=["deckgrader_*"])
    sys.breakpointhook = lambda *arguments, **named: debugger.set_trace(sys._getframe(1))
    if os.environ["DECKGRADER_STOP"]:
        deckgrader_runtime.at_failing_call = debugger.stop_in_own_code
    else:
        debugger.stop_in_own_code()
    try:
        program()
    except Exception as error:
        sys.settrace(None)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_own(frame.filename)]
        debugger.message("".join([*traceback.format_list(frames), *traceback.format_exception_only(error)]))
        debugger.reset()
        debugger.interaction(None, error.__traceback__)
