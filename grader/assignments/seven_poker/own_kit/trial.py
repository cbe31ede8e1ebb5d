"""The mistakes in an adapter that compiles, as far as the skeleton shows them. The model shows the rest."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grader.assignments.seven_poker.cases.case import PokerCase
from grader.assignments.seven_poker.codes import ALL_CODES
from grader.assignments.seven_poker.judge.header import classes
from grader.assignments.seven_poker.own_kit.files import KitFiles, has_main
from grader.assignments.seven_poker.runner import DriverRunner
from grader.judging.assignment import Job
from grader.languages.c_syntax import code_only
from grader.languages.cpp.diagnostics import read_remarks
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.languages.cpp.language import Cpp
from grader.languages.tools import Step, Tools, as_argument, write_files
from grader.model.errors import UsageError
from grader.model.messages import msg
from reference.seven_poker.rules import SEATS, STARTING_MONEY, Rules

_DEFINED = re.compile(r"^\w+ [TDBR] (.+)$", re.MULTILINE)
_ANY_DEFINED = re.compile(r"^\w+ \w (.+)$", re.MULTILINE)


def try_skeleton(kit: KitFiles, job: Job[Any], rules: Rules) -> None:
    if fault := next(_wrong_state(kit, job, rules), None) or _undefined(kit, job):
        raise UsageError(
            msg(
                "{file} does not fit {header}: {fault}",
                file=kit.adapter.file,
                header=kit.adapter.header,
                fault=fault,
            )
        )


def _wrong_state(kit: KitFiles, job: Job[Any], rules: Rules) -> Iterator[str]:
    trace = DriverRunner(job, rules).run([[PokerCase("trial", ALL_CODES)]])
    if not trace.games or len(steps := trace.games[0].steps) < 4:
        yield "the game can't be set up; look at the constructors, and at the DG_NEW_ and DG_BEFORE_ macros"
        return
    start, _, stacked, *_ = steps
    for seat in SEATS:
        if start.money[seat] != STARTING_MONEY:
            yield (
                f"`{kit.adapter.listed('DG_MONEY')[-bool(seat)]}` (DG_MONEY) starts at {start.money[seat]} "
                f"in seat {seat}, not {STARTING_MONEY}; if the main sets it, do so in DG_BEFORE_SERIES"
            )
    if start.bank:
        yield f"`{kit.adapter.listed('DG_BANK')[0]}` (DG_BANK) starts at {start.bank}, not 0"
    if stacked.deck != ALL_CODES:
        yield "a card made by DG_NEW_CARD reads back as another through DG_CARD_MEMBERS and DG_SUITS"
    if trace.changed_constants:
        name, value, given = trace.changed_constants.split()[:3]
        yield f"`{name}` is {value} when compiled, but is written as {given}"


def _undefined(kit: KitFiles, job: Job[Any]) -> str | None:
    """A student may use whatever the header offers, so the adapter must define all that the AI file does."""
    nm = shutil.which("nm")
    if not (nm and isinstance(job.language, Cpp)):
        return None
    compiler = job.language.chosen
    tools = Tools(job.language.sandbox, compiler.readable, compiler.environment)
    texts = {name: kit.text(name) for name in kit.paths if name.lower().endswith(UNIT_SUFFIXES)}
    units = [name for name, text in texts.items() if name not in kit.starter and not has_main(text)]
    prebuilt = [name for name in kit.paths if name.endswith((".o", ".a")) and not kit.is_left_by_make(name)]
    objects = [f"deckgrader_{index}.o" for index in range(len(units) + len(prebuilt))]
    if not objects:
        return None
    flags = (f"-std={job.language.options.standard}", *compiler.compile_flags, "-iquote", ".", "-xc++", "-c")
    steps: list[Step] = [
        [compiler.path, *flags, as_argument(unit), "-o", target]
        for unit, target in zip(units, objects, strict=False)
    ]
    with TemporaryDirectory() as folder:
        write_files(Path(folder), {**texts, **kit.support, **kit.starter})
        for name, target in zip(prebuilt, objects[len(units) :], strict=True):
            shutil.copyfile(kit.paths[name], Path(folder, target))
        course = tools.run([*steps, [nm, "-C", *objects]], Path(folder))
    if errors := [remark.diagnostic for remark in read_remarks(course.stderr) if remark.is_error]:
        place = errors[0].place
        return f"{place.file}:{place.line}: {errors[0].text}" if place else errors[0].text
    built = tools.run([[nm, "-C", job.program.argv[0]]], job.program.folder)
    missing = set(_DEFINED.findall(_plain(course.stdout))) - set(_ANY_DEFINED.findall(_plain(built.stdout)))
    offered = sorted(symbol for symbol in missing if _is_offered(symbol, kit))
    if not (offered and built.succeeded):
        return None
    return (
        f"the course's code defines {', '.join(f'`{each}`' for each in offered)}, which students can use; "
        "define each in the adapter too, with `DG_FORBIDDEN();` in it if they may not"
    )


def _is_offered(symbol: str, kit: KitFiles) -> bool:
    *owners, name = symbol.partition("(")[0].replace("~", "").split("::")
    if name not in kit.adapter.declared and not name.startswith("operator"):
        return False
    if not owners or re.search(rf"\b{re.escape(owners[-1])}\s*::", kit.starter[kit.stated.skeleton]):
        return True
    member = classes(code_only(kit.adapter.declarations)).get(owners[-1], {}).get(name)
    return owners[-1] in kit.adapter.declared and not (member and member.access != "public")


def _plain(symbols: str) -> str:
    """As a person writes them, which is also the same under the old library and the new."""
    symbols = re.sub(r"\[abi:\w+\]|__cxx11::| (?=>)", "", symbols)
    symbols = symbols.replace("basic_string<char, std::char_traits<char>, std::allocator<char>>", "string")
    return re.sub(r", std::allocator<[^<>]*>", "", symbols)
