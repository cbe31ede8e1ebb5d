"""Runs the tests of one file under pytest, each case in a process of its own. See languages/frameworks.py."""

import ast
import os
import random
import sys
import traceback

import deckgrader_runtime

FOLDER = os.getcwd()
# A student's queue.py must not be what pytest imports.
sys.path.remove(FOLDER)
import pytest  # noqa: E402

sys.path.insert(1, FOLDER)
EVENTS = os.open(os.devnull, os.O_WRONLY) if deckgrader_runtime.IN_DEBUGGER else os.dup(1)
STDOUT = sys.stdout
KEY, *LINES = sys.stdin.read().splitlines()
LONGEST_TEXT = 20_000
ONE_CASE = "--one" in sys.argv
del sys.argv[1:]


def tell(*fields):
    for stream in (sys.__stdout__, sys.__stderr__):
        if not stream.closed:
            stream.flush()
    text = KEY + "\x1f".join(str(each).replace("\x1f", " ")[:LONGEST_TEXT] for each in fields) + KEY
    os.write(EVENTS, text.encode(errors="backslashreplace"))


def declared_name(item):
    """A method goes by the class that defines it, whichever class inherits it."""
    name = getattr(item, "originalname", item.name)
    owner = next((each for each in getattr(item.cls, "__mro__", ()) if name in vars(each)), None)
    return "::".join([*(owner.__qualname__.split(".") if owner else ()), name])


class Missing:
    """Stands for a name that the test file imports and the student lacks, so that the other tests run."""

    def __init__(self, error):
        self.error = error

    def fail(self, *arguments, **named):
        pytest.fail(self.error)  # which `except Exception` does not catch

    __call__ = __eq__ = __bool__ = __iter__ = __instancecheck__ = fail
    __hash__ = object.__hash__

    def __getattr__(self, name):
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        self.fail()


class Runner:
    def __init__(self, file, wanted):
        self.file, self.wanted = file, wanted
        self.missing = {}
        self.load_failure = self.failure = None
        self.in_case = self.told = False

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self):
        try:
            return (yield)
        except BaseException as error:
            self.give_up(self.described(error.__cause__ or error))

    def pytest_internalerror(self, excinfo):
        """Such as `sys.exit` in a file that is being loaded."""
        self.give_up(self.described(excinfo.value))

    def give_up(self, failure):
        for _ in self.wanted:
            tell("fail", *failure)
            tell("done")
        os._exit(0)

    def pytest_sessionstart(self):
        sys.stdout = STDOUT  # pytest's own terminal keeps the one that leads nowhere

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector):
        if not isinstance(collector, pytest.Module):
            return (yield)
        lent = list(self.lend_missing_names())
        try:
            return (yield)
        finally:
            for module, name in lent:
                delattr(module, name)

    def lend_missing_names(self):
        with open(self.file, "rb") as source:
            statements = ast.parse(source.read()).body
        for node in statements:
            if isinstance(node, ast.ImportFrom) and not node.level and os.path.isfile(f"{node.module}.py"):
                try:
                    module = __import__(node.module)
                except BaseException:
                    return  # pytest meets the same error, and reports it
                for alias in node.names:
                    if alias.name != "*" and not hasattr(module, alias.name):
                        error = f"ImportError: cannot import name {alias.name!r} from {node.module!r}"
                        self.missing[alias.asname or alias.name] = Missing(error)
                        setattr(module, alias.name, Missing(error))
                        yield module, alias.name

    def pytest_runtest_setup(self, item):
        for name in getattr(getattr(item.function, "__code__", None), "co_names", ()):
            if name in self.missing:
                self.missing[name].fail()

    def pytest_exception_interact(self, call):
        error = call.excinfo.value
        if self.in_case:
            tell("fail", *self.described(error))
            self.told = True
        elif not self.load_failure:
            self.load_failure = self.described(error.__cause__ or error)

    def described(self, error):
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(FOLDER)]
        line = next((frame.lineno for frame in own if frame.filename == os.path.abspath(self.file)), 0)
        text = "".join(traceback.format_exception_only(error)).strip()
        if isinstance(error, AssertionError | pytest.fail.Exception):
            text = str(error) or text
        trace = "".join(["Traceback (most recent call last):\n", *traceback.format_list(own[-40:]), text])
        return self.file, line, text, trace

    def pytest_runtest_logreport(self, report):
        if report.skipped or hasattr(report, "wasxfail"):
            tell("skip", report.longrepr[2] if isinstance(report.longrepr, tuple) else "xfail")
        if report.failed:
            self.failure = report.longreprtext or "failed"

    def pytest_runtestloop(self, session):
        if self.load_failure:
            self.give_up(self.load_failure)
        for left_out, name in self.wanted:
            cases = [item for item in session.items if declared_name(item) == name]
            for item in cases[left_out:]:
                tell("case", item.nodeid.partition("::")[2], sum(os.times()[:4]))
                if deckgrader_runtime.IN_DEBUGGER:
                    deckgrader_runtime.before_call(name)
                    self.run(item)
                    print(self.failure or "", flush=True)
                    os._exit(0)
                if not (child := os.fork()):
                    try:
                        self.run(item)
                    finally:
                        os._exit(1)
                tell("gone", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
                if ONE_CASE:
                    os._exit(0)
            tell("done")
        os._exit(0)

    def run(self, item):
        self.in_case = True
        deckgrader_runtime.script_rand((), 0)
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        except BaseException as error:  # such as KeyboardInterrupt, which pytest lets through
            tell("fail", *self.described(error))
        if self.failure and not self.told:
            tell("fail", self.file, 0, self.failure, "")
        tell("end")


def main():
    requests = [line.split("\t") for line in LINES]
    file, wanted = requests[0][1], []
    for left_out, other, name in requests:
        if other != file:
            break
        wanted.append((int(left_out), name))
    random.seed = random._inst.seed  # a test that seeds it expects the real sequence
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    options = ["--capture=no", "--tb=line", "--color=no", f"--basetemp={FOLDER}/.tmp", f"--rootdir={FOLDER}"]
    options.append("-overbosity_assertions=2")
    unused = [f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "junitxml", "pastebin", "doctest")]
    sys.exit(pytest.main([*options, *unused, f"./{file}"], [Runner(file, wanted)]))


main()
