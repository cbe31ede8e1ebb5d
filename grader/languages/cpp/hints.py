"""Says in plain words what the common build failures mean, and whose fault they are."""

import re
from collections.abc import Iterator, Mapping, Sequence

from grader.languages.base import Driver
from grader.languages.c_syntax import code_only, words
from grader.languages.cpp import windows
from grader.languages.cpp.building import Attempt
from grader.languages.cpp.diagnostics import CompilerMessage
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.languages.tools import LOOKS_LIKE_CODE, NO_MISTAKE_NAMED, TOO_COSTLY
from grader.model.messages import Message, msg
from grader.model.result import Diagnostic

MAX_HINTS = 5

_DECLARED_IN = {
    "algorithm": "sort stable_sort reverse find find_if count count_if max_element min_element "
    "random_shuffle unique remove_if next_permutation",
    "cctype": "toupper tolower isdigit isalpha isspace",
    "climits": "INT_MAX INT_MIN",
    "cmath": "sqrt pow floor ceil fabs round",
    "cstdio": "printf scanf sprintf snprintf puts getchar putchar fflush EOF stdin stdout",
    "cstdlib": "rand srand exit system atoi abs malloc free RAND_MAX",
    "cstring": "strlen strcpy strcmp strcat memset memcpy",
    "ctime": "time clock",
    "cassert": "assert",
    "fstream": "ifstream ofstream",
    "iomanip": "setw setfill setprecision",
    "iostream": "cout cin cerr endl",
    "limits": "numeric_limits",
    "map": "map",
    "numeric": "accumulate",
    "set": "set",
    "sstream": "stringstream ostringstream istringstream",
    "stdexcept": "runtime_error logic_error out_of_range invalid_argument",
    "string": "string getline",
    "unistd.h": "sleep usleep",
    "vector": "vector",
}
_HEADER_OF = {name: header for header, names in _DECLARED_IN.items() for name in names.split()}
_UNKNOWN_NAME = re.compile(
    r"'(?:std::)?(\w+)'(?: in namespace 'std')? (?:was not declared|has not been declared"
    r"|is not a member of 'std'|does not name a (?:template )?type)"
    r"|'std::(\w+) \w+' has (?:initializer but )?incomplete type"
    r"|(?:undeclared identifier|unknown type name|no template named) '(\w+)'"
    r"|no \w+ named '(\w+)' in namespace 'std'"
)
_CXX11_ERROR = re.compile(
    r"(?i)c\+\+(?:11|98|0x| 2011)|is not a class or namespace|uses local type|should be '> >'"
)
_CXX11_CODE = re.compile(
    r"\b(?:auto|nullptr|constexpr|decltype|to_string|sto[ild]|emplace_back|unordered_map|unordered_set|mt19937"
    r"|unique_ptr|shared_ptr)\b|\busing\s+\w+\s*=|[(,=]\s*\[[&=]?\]\s*\("
)
_SIGNATURE = re.compile(
    "no declaration matches|prototype for .* does not match|member function declared in class"
    "|out-of-line definition of"
)
_ABOUT_THE_INTERFACE = re.compile(
    "has no member|no matching function|is private|is protected|no declaration matches|does not match any"
    "|member function declared in|was not declared|has not been declared|does not name a type|is not a member"
    "|cannot convert|invalid conversion|invalid initialization|cannot bind|too (?:few|many) arguments"
    "|incomplete type|void value not ignored"
    "|no member named|no matching member function|is a private member|undeclared identifier|unknown type name"
)


def hints(errors: Sequence[Diagnostic], sources: Mapping[str, str], standard: str) -> list[Message]:
    lines = {name: code_only(text).split("\n") for name, text in sources.items()}
    found: list[Message] = []
    for error in errors:
        place = error.place
        line = "".join(lines.get(place.file, [])[place.line - 1 : place.line]) if place else ""
        included = sources.get(place.file, "") if place else ""
        hint = next(_hints(error.text, line[:500], included, standard), None)
        if hint and hint not in found:
            found.append(hint)
    return found[:MAX_HINTS]


def header_for(error: str) -> str | None:
    """The standard header that declares the name which an error is about."""
    unknown = _UNKNOWN_NAME.search(error)
    return _HEADER_OF.get(unknown[unknown.lastindex or 0]) if unknown else None


def _hints(error: str, line: str, source: str, standard: str) -> Iterator[Message]:
    unknown = _UNKNOWN_NAME.search(error)
    name = unknown[unknown.lastindex or 0] if unknown else ""
    if header := re.match(r"'?(.*?)(?:: No such file|: Permission denied|' file not found)", error):
        if header[1].lower() in windows.HEADERS:
            yield _windows_only(header[1])
        yield msg("{file} is neither a standard header nor one of the files handed in.", file=header[1])
    if windows.NAMES.fullmatch(name):
        yield _windows_only(name)
    if "main' must return 'int'" in error:
        yield msg("Only Visual Studio accepts `void main`. Write `int main`.")
    if standard == "gnu++98" and (_CXX11_ERROR.search(error) or _CXX11_CODE.search(line)):
        yield msg(
            "This needs C++11 or later, and the course builds as C++98, the default of g++ 4.8. Do "
            "without auto, nullptr, range-based for, lambdas, to_string and brace lists for vectors, "
            "and write `> >` for `>>`."
        )
    if re.search(r"(?i)c\+\+(?:14|17|20|1y|1z|2a)", error):
        yield msg("This needs a newer C++ than g++ 4.8 knows.")
    if name in _HEADER_OF and f"<{_HEADER_OF[name]}>" in source:
        yield msg("{name} is in namespace std. Write std::{name}, and include its header first.", name=name)
    if name in _HEADER_OF:
        yield msg("{name} needs `#include <{header}>`.", name=name, header=_HEADER_OF[name])
    if _SIGNATURE.search(error):
        yield msg(
            "A function's definition does not match its declaration in the class. "
            "Compare the name, the return type and every parameter, with each & and const."
        )
    yield from _linker_hints(error)
    if ambiguous := re.match(r"reference to '(\w+)' is ambiguous|'.*?(\w+)' redeclared as different", error):
        yield msg("The standard library has its own {name}. Rename yours.", name=ambiguous[1] or ambiguous[2])
    if re.match("stray '|extended character", error):
        yield LOOKS_LIKE_CODE
    if "variable-sized object" in error:
        yield msg("g++ 4.8 cannot initialize an array whose size is a variable. Use a constant, or a vector.")
    if re.search(
        r"binding reference .* discards|invalid initialization of reference|passing 'const .* as 'this'",
        error,
    ):
        yield msg(
            "Something const is passed where it could be changed. "
            "For sort, a comparison must take const references, and a member operator< must be const."
        )
    if re.search("instantiation depth exceeds|nested (?:too deeply|depth)", error):
        yield TOO_COSTLY
    if re.match("expected (?:',' or )?';'", error):
        yield msg("A semicolon may be missing, perhaps at the end of the line above.")


def _linker_hints(error: str) -> Iterator[Message]:
    if error == "undefined reference to 'main'":
        yield msg("The program has no main function.")
    elif function := re.fullmatch("undefined reference to '(.*)'", error):
        yield msg(
            "{function} is used but never defined. Write it, with its class's name in front "
            "if it is a member, and with exactly the parameters that are declared.",
            function=_readable(function[1]),
        )
    elif function := re.fullmatch("multiple definition of '(.*)'", error):
        yield msg(
            "{function} is defined twice. Leave out what the course provides, "
            "and define variables and functions in a .cpp file, not in a header.",
            function=_readable(function[1]),
        )


def _windows_only(name: str) -> Message:
    return msg(
        "{name} exists only on Windows, and this assignment is built on Linux. Do without it.", name=name
    )


def _readable(symbol: str) -> str:
    return re.sub(r", std::allocator<[^<>]*> ", "", symbol)[:200]


def doubt_about_the_course(
    attempt: Attempt, errors: Sequence[CompilerMessage], driver: Driver
) -> Message | None:
    """Set when the student's own files compile, and the failure may lie with the course's or the machine."""
    texts = [error.diagnostic.text for error in errors]
    if "internal compiler error" in attempt.run.stderr or not texts:
        return NO_MISTAKE_NAMED
    if (attempt.failed_at == "driver" and not _ABOUT_THE_INTERFACE.search(texts[0])) or any(
        _is_the_courses_to_define(text, driver) for text in texts
    ):
        return msg(
            "The submission compiles, but not together with the course's code: {error}", error=texts[0]
        )
    return None


def _is_the_courses_to_define(error: str, driver: Driver) -> bool:
    missing = re.match(r"undefined reference to '(?:\w+::)*(\w+)", error)
    if not (missing and driver.starter and driver.files):
        return False
    units = {name: text for name, text in driver.starter.items() if name.endswith(UNIT_SUFFIXES)}
    return missing[1] in _words({**driver.starter, **driver.files}) - _words(units)


def _words(files: Mapping[str, str]) -> set[str]:
    return words("\n".join(files.values()))
