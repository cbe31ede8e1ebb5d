"""Makes a newer g++ give the verdicts of g++ 4.8.

The headers in `gxx48/` restore the old library. The rules here cover the language: what only the
newer compiler takes is refused, and what only 4.8 takes is rewritten so that it builds.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.languages.base import shipped
from grader.languages.c_syntax import code_only
from grader.languages.cpp.building import Builder
from grader.languages.cpp.diagnostics import CompilerMessage
from grader.languages.cpp.includes import INCLUDE
from grader.languages.tools import cached_files
from grader.model.findings import Flag, Place
from grader.model.messages import Message, msg
from grader.model.result import Diagnostic

FIRST_WITH_KNOWN_LIBRARY = 7
_VLA_WARNING = re.compile(r"(?:^\S.*: In .*:\n)?^.*\[-Wvla\]\n(?: .*\n)*", re.MULTILINE)


def builder_like_gxx48(builder: Builder, standard: str) -> Builder:
    compiler = builder.compiler
    known = compiler.family == "g++" and int(compiler.version.split(".")[0]) >= FIRST_WITH_KNOWN_LIBRARY
    narrowing = ("-Wno-narrowing",) if standard == "c++11" else ()
    return replace(
        builder,
        flags=(*builder.flags, "-D_GLIBCXX_USE_CXX11_ABI=0", *narrowing),
        header_folders=(cached_files("cpp-gxx48", shipped("cpp/gxx48")),) if known else (),
        extra_flags=(*builder.extra_flags, "-Wvla"),
    )


def is_bait(remark: CompilerMessage) -> bool:
    """A warning that was asked for only so that `refusals` could read it."""
    return remark.diagnostic.text.endswith("[-Wvla]")


def as_from_gxx48(output: str, refused: Sequence[Diagnostic]) -> str:
    lines = (f"{d.place.file}:{d.place.line}: error: {d.text} (as in g++ 4.8)\n" for d in refused if d.place)
    return "".join(lines) + _VLA_WARNING.sub("", output)


@dataclass(frozen=True)
class Rewrite:
    """For an error that 4.8 does not give, when `code` is what caused it."""

    error: str
    code: str
    replacement: str


_ZERO = r"(?:0[uUlL]*|NULL|false|'\\0')"
_REWRITES = (
    Rewrite(
        "ordered comparison of pointer with integer zero", rf"([<>]=?\s*){_ZERO}(?![\w.])", r"\1(void *)0"
    ),
    Rewrite(
        "ordered comparison of pointer with integer zero", rf"(?<![\w.]){_ZERO}(\s*[<>])", r"(void *)0\1"
    ),
    # Any constant zero was a null pointer.
    Rewrite(
        r"comparison between pointer and integer"
        r"|(?:convert|from) '(?:bool|char)' to '(?:[^']*\*|std::string)'"
        r"|no match for 'operator[=!]=' .*stream.* and '(?:bool|char)'",
        r"\bfalse\b|'\\0'",
        "0",
    ),
    Rewrite("flexible array member", r"\[\s*\]", "[0]"),
)
# Errors that 4.8 does not give, and the flag under which the newer compiler does not either.
_LENIENT_FLAGS = {
    "uses 'auto' type specifier without trailing return type": "-std=c++14",
    r"^(?:redeclaration of|friend declaration of|taking address of rvalue).*\[-fpermissive]": "-fpermissive",
    "-Wtemplate-body": "-fpermissive",
    "invalid 'static_cast' from type 'std::basic_o?stringstream": "-std=gnu++98",
}
_NEWER_NAMES = (
    "arc4random|canonicalize|[df](?:add|sub|mul|div|fma|sqrt)l?|getentropy|getpayload|gettid|iscanonical|iseqsig"
    "|issignaling|issubnormal|iszero|llogb|nextdown|nextup|reallocarray|roundeven|setpayload|strlcat|strlcpy"
    "|totalorder"
)
# Errors that 4.8 is known not to give in some cases, and that no rewrite mends.
_DOUBTFUL = re.compile(
    "ordered comparison of pointer|flexible array member"
    "|comparison object must be invocable|must have the same value_type as its allocator"
    rf"|\b(?:{_NEWER_NAMES})\b.*(?:redeclared|ambiguous|conflicts)|(?:ambiguating|conflicting).*\b(?:{_NEWER_NAMES})\b"
    "|invalid 'static_cast' from type 'std::basic_o?stringstream"
)
# Newer headers declare these in std where those of 4.8 do not, unless <algorithm> is among them.
_NEWLY_AMBIGUOUS = re.compile(
    r"reference to '(?:array|get|ignore|ref|search|out_of_range|\w+_error)' is ambiguous"
)


def rewritten(sources: Mapping[str, str], errors: Sequence[CompilerMessage]) -> dict[str, str]:
    """The sources, with each construct that only 4.8 takes put in a way that both do."""
    lines = {name: text.split("\n") for name, text in sources.items()}
    # From the right, so that a rewrite does not move the next one's column.
    for error in sorted(set(errors), key=lambda error: -error.column):
        place = error.diagnostic.place
        if place is None or place.line > len(lines.get(place.file, ())):
            continue
        line = lines[place.file][place.line - 1]
        column = len(line.encode()[: error.column].decode(errors="ignore"))
        found = [
            (match, rewrite.replacement)
            for rewrite in _REWRITES
            if re.search(rewrite.error, error.diagnostic.text)
            for match in re.finditer(rewrite.code, line)
        ]
        if found:
            match, replacement = min(found, key=lambda pair: abs(pair[0].start() - column))
            line = line[: match.start()] + match.expand(replacement) + line[match.end() :]
            lines[place.file][place.line - 1] = line
    return {name: "\n".join(text) for name, text in lines.items()}


def flags_for(errors: Sequence[CompilerMessage]) -> tuple[str, ...]:
    texts = [error.diagnostic.text for error in errors]
    return tuple(flag for sign, flag in _LENIENT_FLAGS.items() if any(re.search(sign, t) for t in texts))


def doubt(sources: Mapping[str, str], errors: Sequence[CompilerMessage]) -> Message | None:
    """Later errors often follow from the first, so the first decides."""
    first = errors[0].diagnostic.text if errors else ""
    if _DOUBTFUL.search(first) or (_NEWLY_AMBIGUOUS.match(first) and "algorithm" not in _included(sources)):
        return msg("This does not build here, but g++ 4.8 may accept it: {error}", error=first)
    return None


_CONDITIONAL = re.compile(r"#\s*(?:if|ifdef|else)\b")


def refusals(sources: Mapping[str, str], remarks: Sequence[CompilerMessage]) -> Iterator[Diagnostic]:
    """The errors that 4.8 is certain to give, where the newer compiler gave none."""
    lines = {}
    for name, source in sources.items():
        code = code_only(source)
        lines[name] = code.split("\n")
        # Between conditionals it may be code that no compiler sees.
        if not _CONDITIONAL.search(code) and (nested := re.search(r"\bnamespace\s+\w+\s*::[\w\s:]+\{", code)):
            yield Diagnostic("error", "nested namespace definitions need C++17", _place(name, code, nested))
    for remark in remarks:
        text, place = remark.diagnostic.text, remark.diagnostic.place
        if place is None or place.file not in sources:
            continue
        if re.match("range-based .for. loops? (?:only available|is a C)", text):
            yield Diagnostic("error", "range-based 'for' loops are not allowed in C++98 mode", place)
        elif array := re.search(r"variable length array '(\w+)'", text):
            declaration = "\n".join(lines[place.file][place.line - 1 : place.line + 1])[:1000]
            first = re.search(rf"\b{array[1]}\s*(?:\[(?:[^][]|\[[^][]*\])*\]\s*)+(.)", declaration)
            if first and first[1] in "={":
                yield Diagnostic("error", f"variable-sized object '{array[1]}' may not be initialized", place)


_STANDARD_EXCEPTIONS = (
    r"\b(?:(?:runtime|logic|range|domain|length|overflow)_error|invalid_argument|out_of_range)\b"
)
_BRING_STDEXCEPT = {"stdexcept", "bits/stdc++.h", "bitset", "system_error", "array", "tuple"}
_BRING_STDEXCEPT_IN_CXX11 = {"algorithm", "functional", "map", "memory", "unordered_map", "unordered_set"}


def suspicions(sources: Mapping[str, str], standard: str) -> Iterator[Flag]:
    """What 4.8 probably refuses. These go by the text alone, so they warn and cost nothing."""
    bringers = _BRING_STDEXCEPT | (_BRING_STDEXCEPT_IN_CXX11 if standard == "c++11" else set())
    signs = {
        r"\{\s*\.\w+\s*=": msg("g++ 4.8 refuses named initializers unless they list every member in order."),
        r"\bregex_(?:match|search|replace)\b": msg(
            "std::regex builds with g++ 4.8, but does not work there."
        ),
        r"\bvector\s*<\s*(?:std::)?[io]?(?:string|f)stream\s*>": msg(
            "g++ 4.8 cannot keep streams in a vector."
        ),
    }
    if not _included(sources) & bringers:
        signs[_STANDARD_EXCEPTIONS] = msg("g++ 4.8 needs `#include <stdexcept>` for this exception.")
    for name, text in sources.items():
        code = code_only(text)
        arrays = "|".join(set(re.findall(r"\bchar\s+(\w+)\s*\[", code)[:100])) or "$^"
        from_literal = rf'\)\s*:[^;{{}}]{{0,500}}\b(?:{arrays})\s*\(\s*"'
        copy_it = msg("g++ 4.8 cannot initialize a char array member from a string. Copy it with strcpy.")
        for sign, message in {**signs, from_literal: copy_it}.items():
            if match := re.search(sign, code):
                yield Flag("warning", "gxx48_may_refuse", message, _place(name, code, match))


def _included(sources: Mapping[str, str]) -> set[str]:
    return {include["name"] for text in sources.values() for include in INCLUDE.finditer(text)}


def _place(file: str, code: str, match: re.Match[str]) -> Place:
    return Place(file, code.count("\n", 0, match.end()) + 1)
