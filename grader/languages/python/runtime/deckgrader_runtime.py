"""Makes a program repeatable and quick: scripted `rand`, a fixed clock, no sleeping, no shell.

Every program starts with this loaded. It imports only built-in modules, so as to start fast.
"""

import os
import sys
import time

RAND_MAX = 2**31 - 1
START_TIME = 1_500_000_000
# The clock stands still for this many readings a second, so that a loop that waits on it ends.
READINGS_PER_SECOND = 1000

# For `grade play`. A driver leaves standard error alone if it is wanted. In a debugger it also leaves
# standard output alone, writes no trace, sets no timer, does not fork, and catches no exception.
STDERR_WANTED = "DECKGRADER_STDERR" in os.environ
IN_DEBUGGER = "DECKGRADER_STOP" in os.environ
at_failing_call = None  # set by the debugger

_script = ()
_seed = _state = _rand_calls = _srand_calls = _clock_readings = 0
_reseed_random = None
_calls_made = {}


def script_rand(values, seed):
    """`rand` returns these raw values, and then the same stream as in C++. `random` is seeded too."""
    global _script, _seed, _state, _rand_calls, _srand_calls, _clock_readings
    _script = tuple(values)
    _seed = _state = seed & 0xFFFFFFFF
    _rand_calls = _srand_calls = _clock_readings = 0
    if _reseed_random:
        _reseed_random(_seed)


def rand():
    global _state, _rand_calls
    _rand_calls += 1
    if _rand_calls <= len(_script):
        return _script[_rand_calls - 1]
    _state = (_state * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
    return _state >> 33


def srand(*seed, **named):
    global _srand_calls
    _srand_calls += 1


def rand_calls():
    return _rand_calls


def srand_calls():
    """Calls of `srand` and `random.seed` since the last script."""
    return _srand_calls


def before_call(function):
    """DECKGRADER_STOP holds the number of calls to let pass, a space, and the function."""
    if at_failing_call:
        earlier = _calls_made[function] = _calls_made.get(function, -1) + 1
        if os.environ["DECKGRADER_STOP"] == f"{earlier} {function}":
            at_failing_call()


def _now():
    global _clock_readings
    _clock_readings += 1
    return float(START_TIME + (_clock_readings - 1) // READINGS_PER_SECOND)


def _system(command):
    if str(command).lower() in ("cls", "clear") and sys.stdout.isatty():
        print("\033[H\033[2J", end="", flush=True)
    return 0


def _tame_random(random):
    global _reseed_random
    _reseed_random = random.seed
    _reseed_random(_seed)
    random.seed = srand
    seed_own = random.Random.seed
    random.Random.seed = lambda self, a=None, version=2: seed_own(
        self, random.getrandbits(64) if a is None else a, version
    )
    random.SystemRandom = random.Random
    # A whole program has no driver to offer it `rand`, so its script reaches it through `random`.
    if os.environ.get("DECKGRADER_RAND", "").replace(",", " ").split()[1:]:
        random.Random._randbelow = lambda self, bound: rand() % bound
        random.Random.random = random.random = staticmethod(lambda: rand() / (RAND_MAX + 1))


class _RandomFinder:
    """Tames `random` when it is first imported, so that only programs that use it wait for it."""

    def find_spec(self, name, path=None, target=None):
        if name != "random":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, [os.path.dirname(os.__file__)])
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), _tame_random(module))
        return spec


def unbuffered(descriptor):
    """A driver ends its process without flushing."""
    return type(sys.stderr)(open(descriptor, "wb", 0), "utf-8", "backslashreplace", write_through=True)


def install():
    """DECKGRADER_RAND holds the seed and then the raw values, with commas or spaces between."""
    seed, *values = map(int, os.environ.get("DECKGRADER_RAND", "").replace(",", " ").split() or "0")
    script_rand(values, seed)
    sys.meta_path.insert(0, _RandomFinder())
    time.time = _now
    time.time_ns = lambda: int(_now()) * 10**9
    time.sleep = lambda seconds: None
    os.system = _system
    if STDERR_WANTED:
        sys.stderr = unbuffered(2)
    sys.breakpointhook = lambda *arguments, **named: None
