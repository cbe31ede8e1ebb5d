"""Unified diffs of sources, as `patch -p0` reads them."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

MOST_EXACT_LINES = 2000  # an exact diff of many equal lines takes the square of their number
_NO_LINE_END = "\n\\ No newline at end of file\n"
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@\n")


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """Of the files in `after`. One that `before` lacks is new."""
    return "".join(file_diff(name, before.get(name, ""), text) for name, text in after.items())


def file_diff(name: str, before: str, after: str) -> str:
    lines = _diff(name, before, after)
    return "".join(line if line.endswith("\n") else line + _NO_LINE_END for line in lines)


def _diff(name: str, before: str, after: str) -> Iterator[str]:
    """Not `difflib.unified_diff`, which in a long file shows a common line such as `}` as changed."""
    old, new = _lines(before), _lines(after)
    if old != new:
        label = name + "\t" * (" " in name)  # a tab ends a name that holds a space
        yield from (f"--- {label}\n", f"+++ {label}\n")
    for hunk in SequenceMatcher(None, old, new, autojunk=len(new) > MOST_EXACT_LINES).get_grouped_opcodes():
        spans = (hunk[0][1], hunk[-1][2]), (hunk[0][3], hunk[-1][4])
        yield "@@ -{} +{} @@\n".format(*(f"{start + (end > start)},{end - start}" for start, end in spans))
        for kind, start, end, first, last in hunk:
            yield from ((" " if kind == "equal" else "-") + line for line in old[start:end])
            yield from ("+" + line for line in new[first:last] if kind != "equal")


def patched_files(sources: Mapping[str, str], diff: str) -> dict[str, str]:
    """The files that a diff from `diff_of` changes, whole. Raises `ValueError` if it does not fit them."""
    rows: list[str] = []
    for row in _lines(diff):
        rows.append(rows.pop().removesuffix("\n") if rows and row.startswith("\\") else row)
    files: dict[str, list[str]] = {}
    name, at = "", 0
    while at < len(rows):
        row, at = rows[at], at + 1
        if row.startswith("+++ ") and (name := row[4:].rstrip("\t\n")) in sources:
            files[name], shift = _lines(sources[name]), 0
        elif (hunk := _HUNK.fullmatch(row)) and name in files:
            sizes = int(hunk[2] or 1), int(hunk[3] or 1)
            old: list[str] = []
            new: list[str] = []
            while (len(old), len(new)) != sizes and at < len(rows):
                row, at = rows[at], at + 1
                old += [row[1:]] * (row[0] in " -")
                new += [row[1:]] * (row[0] in " +")
            start = int(hunk[1]) - bool(old) + shift
            if (len(old), len(new)) != sizes or files[name][start : start + len(old)] != old:
                raise ValueError(f"the diff does not fit {name} at line {hunk[1]}")
            files[name][start : start + len(old)] = new
            shift += len(new) - len(old)
        elif not row.startswith("--- "):
            raise ValueError(f"the diff does not fit these files: {row.strip()}")
    return {name: "".join(lines) for name, lines in files.items()}


def _lines(text: str) -> list[str]:
    """Not `splitlines`, which also breaks at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
