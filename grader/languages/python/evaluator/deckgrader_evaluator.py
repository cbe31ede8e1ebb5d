"""Runs the cases of `assignment: functions`, each in a process of its own. See functions/wire.py.

It imports only built-in modules, so as to start fast.
"""

import os
import sys
from _frozen_importlib_external import SourceFileLoader

from deckgrader_runtime import IN_DEBUGGER, STDERR_WANTED, before_call

MOST_VALUES, DEEPEST, MOST_FRAMES = 400_000, 90, 30
CONSTANTS = {"true": True, "false": False, "null": None, "inf": float("inf"), "nan": float("nan")}
FINISHED = 113
CALL = "<call>"

_trace = os.open(os.devnull, os.O_WRONLY) if IN_DEBUGGER else os.dup(1)


def say(text):
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 - contextlib is slow to import
            stream.flush()
        except Exception:
            pass
    data = f"\x1edeckgrader {text}\n".encode()
    while data:
        data = data[os.write(_trace, data) :]


def in_hex(text):
    return str.encode(text, errors="replace").hex()


def encode(value, words, room=DEEPEST):
    """By what it is, so that no `__eq__` or `__repr__` has a say."""
    if len(words) > MOST_VALUES or not room:
        raise OverflowError
    kind = type(value)
    if value is None or kind is bool:
        words.append(str(value)[0])
    elif issubclass(kind, int):
        words.append(f"i{hex(value)}")
    elif issubclass(kind, float):
        words.append(f"f{float.__repr__(value)}")
    elif issubclass(kind, str):
        words.append(f"s{in_hex(value)}")
    elif issubclass(kind, bytes | bytearray):
        words.append(f"b{bytes(value).hex()}")
    elif issubclass(kind, list | tuple | set | frozenset | dict):
        letter = "d" if issubclass(kind, dict) else "l" if issubclass(kind, list) else "e"
        entries = [each for pair in value.items() for each in pair] if letter == "d" else list(value)
        words.append(f"{'t' if issubclass(kind, tuple) else letter}{len(entries) // (1 + (letter == 'd'))}")
        for each in entries:
            encode(each, words, room - 1)
    elif (plain := made_plain(value, kind)) is not value:
        encode(plain, words, room - 1)
    else:
        words.append(f"o{kind.__name__.replace(' ', '+')}")
    return words


def made_plain(value, kind):
    family = {each.__name__ for each in kind.__mro__}
    if hasattr(kind, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in kind.__dataclass_fields__ if name[0] != "_"}
    if kind.__module__.partition(".")[0] in ("numpy", "array") and hasattr(kind, "tolist"):
        return value.tolist()
    if "Enum" in family:
        return value.name
    if family & {"Decimal", "Fraction"}:
        return int(value) if value == value and value % 1 == 0 else float(value)
    return list(value) if "deque" in family else value


def frames_of(error):
    frames, step = [], error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename not in (CALL, frames_of.__code__.co_filename):
            frames.append((step.tb_frame.f_code, step.tb_lineno or 1))
        step = step.tb_next
    return frames


def report(error):
    lines = ["Traceback (most recent call last):"]
    for code, line in frames_of(error)[-MOST_FRAMES:]:
        lines.append(f'  File "{code.co_filename}", line {line}, in {code.co_name}')
        try:
            with open(code.co_filename, errors="replace") as file:
                lines.append(f"    {file.read().split(chr(10))[line - 1].strip()}")
        except (OSError, IndexError):
            pass
    try:
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        cause = type(error).__name__
    classes = ",".join(kind.__name__.replace(" ", "") for kind in type(error).__mro__)
    say(f"!{classes} {in_hex(chr(10).join([*lines, cause[:300]]))}")


class Scope(dict):
    """A case's variables. Behind them are the setup's functions, and then the program's names."""

    def __init__(self, namespaces):
        self.namespaces = namespaces

    def __missing__(self, name):
        for namespace in self.namespaces:
            if name in namespace:
                return namespace[name]
        raise KeyError(name)


def load(setup, files):
    """The setup runs first, in the first file's own namespace, and can be imported by its name too."""

    def run(path, module):
        exec(SourceFileLoader(module.__name__, path).get_code(module.__name__), vars(module))

    def name_of(path):
        return os.path.basename(path).removesuffix(".py")

    sys.path.insert(1, os.path.dirname(files[0]))
    first = sys.modules[name_of(files[0])] = type(sys)(name_of(files[0]))
    first.__file__ = files[0]
    for path in setup:
        sys.modules.setdefault(name_of(path), first)
        run(path, first)
    given = {name: each for name, each in vars(first).items() if type(each) is type(load)}
    given = {name: each for name, each in given.items() if each.__code__.co_filename in setup}
    run(files[0], first)
    modules = {name_of(path): __import__(name_of(path)) for path in files}
    return [given, *map(vars, modules.values()), modules, CONSTANTS]


def evaluate(source, scope):
    try:
        code = compile(source, CALL, "eval")
    except SyntaxError:
        code = compile(source, CALL, "exec")
    value = eval(code, scope)
    try:
        return " ".join(encode(value, []))
    except OverflowError:
        return "otoo+large+a+value"


def play(case, scope):
    for number, step in enumerate(case.split("\t")):
        source, _, function = step[1:].partition(":")
        before_call(function)
        try:
            say("=" + evaluate(bytes.fromhex(source).decode(), scope))
        except SystemExit:
            return say("#exit 0")
        except BaseException as error:
            if IN_DEBUGGER and os.environ.get("DECKGRADER_UNCAUGHT") == str(number):
                raise
            if frames_of(error) or type(error) not in (NameError, AttributeError, TypeError):
                report(error)
            elif getattr(error, "name", None) and getattr(error, "obj", 0) is not None:
                return say(f"?missing {in_hex(error.name)}")
            else:
                return say(f"?misfit {in_hex(str(error))}")
    return None


def main():
    cases = sys.stdin.read().split("\n")[:-1]
    if not STDERR_WANTED:
        os.dup2(1, 2)
    parting = sys.argv.index("--")
    setup, files = sys.argv[1:parting], sys.argv[parting + 1 :]
    del sys.argv[1:]
    if IN_DEBUGGER:  # which knows its own copies of the files
        copies = {os.path.basename(each): each for each in os.environ["DECKGRADER_SOURCES"].split(os.pathsep)}
        files = [copies.get(os.path.basename(each), each) for each in files]
        return play(cases[0], Scope(load(setup, files)))
    try:
        namespaces = load(setup, files)
    except SystemExit:
        return say("#exit 0")
    except BaseException as error:
        return report(error)
    # It reseeds itself from the system after a fork.
    random = sys.modules.get("random")
    chance = random and random.getstate()
    for case in cases:
        say(f".{sum(os.times()[:4]):.2f}")
        if not (child := os.fork()):
            try:
                if random:
                    random.setstate(chance)
                play(case, Scope(namespaces))
            finally:
                os._exit(FINISHED)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code != FINISHED:
            say(f"#signal {-code}" if code < 0 else f"#exit {code}")
        say("$")
    return None


main()
os._exit(0)
