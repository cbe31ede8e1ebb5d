"""Runs one program on one case, on a pipe or a terminal."""

import os
import re
import signal
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.assignments.console.cases import LARGEST_FILE, ConsoleCase, Output, as_bytes, as_text
from grader.assignments.console.rand import raw_values
from grader.assignments.homework.limits import limit_met
from grader.cache import cache_folder
from grader.languages.base import Crash, Language, Program
from grader.model.messages import Message, msg
from grader.sandbox.base import Command, Limits, Outcome, Terminal
from grader.sandbox.scratch import scratch_folder

# Bytes. It has failed whatever it printed, and decoding megabytes of EOF marks takes seconds.
KEPT_OF_A_RUNAWAY = 30_000
_TERMINAL_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@dataclass(frozen=True)
class ProgramRun:
    output: Output
    errors: str
    fault: Message | None  # why it did not end well
    crash: Crash | None
    met_a_limit: bool = False
    exit_code: int | None = None  # None if it did not end by itself
    written: Mapping[str, str | None] = field(default_factory=dict)  # the case's `writes`; None if missing


@dataclass(frozen=True)
class CaseRunner:
    language: Language
    sources: Mapping[str, str]
    program: Program
    limits: Limits

    def run(self, deck: ConsoleCase) -> ProgramRun:
        with self._command(deck) as command:
            folder = command.folder
            for name in (*deck.files, *deck.writes):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            for name, content in deck.files.items():
                (folder / name).write_bytes(as_bytes(content, self.program.encoding))
            if deck.dialogue is None:
                outcome = self.language.sandbox.run(command, deck.stdin(self.program.encoding))
                kept = None if outcome.ending in ("exit", "signal") else KEPT_OF_A_RUNAWAY
                run = self._ended(
                    self._text(outcome.stdout[:kept]), self._text(outcome.stderr[:kept]), outcome
                )
            else:
                shown, ended = self._converse(command, deck.dialogue)
                run = self._ended(shown, shown[-1], ended)
            return replace(run, written={name: self._written(folder / name) for name in deck.writes})

    def run_quickly(self, decks: Sequence[ConsoleCase]) -> dict[int, ProgramRun]:
        """By index, the runs that the language has a short cut to. No two items share a launch."""
        alike = defaultdict(list)
        for index, deck in enumerate(decks):
            if not (deck.files or deck.writes or deck.dialogue is not None):
                alike[deck.item, deck.arguments, deck.rand].append(index)
        runs = {}
        for indexes in (each for each in alike.values() if len(each) > 1):
            inputs = [decks[index].stdin(self.program.encoding) for index in indexes]
            with self._command(decks[indexes[0]]) as command:
                for index, outcome in zip(indexes, self.language.run_quickly(command, inputs), strict=False):
                    if outcome:
                        runs[index] = self._ended(
                            self._text(outcome.stdout), self._text(outcome.stderr), outcome
                        )
        return runs

    @contextmanager
    def _command(self, deck: ConsoleCase) -> Iterator[Command]:
        script = ",".join(map(str, [0, *raw_values(deck.rand)]))
        command = self.program.command(self.limits, *deck.arguments, DECKGRADER_RAND=script)
        # A folder of its own, or a program could keep a hidden case's input and print it in another case.
        with scratch_folder() as folder:
            yield replace(command, folder=folder, readable=(*command.readable, command.folder))

    def _written(self, file: Path) -> str | None:
        """The program could have left anything there."""
        try:
            with open(
                file, "rb", opener=lambda path, how: os.open(path, how | os.O_NOFOLLOW | os.O_NONBLOCK)
            ) as it:
                return as_text(it.read(LARGEST_FILE + 1) or b"", self.program.encoding)
        except OSError:
            return None

    def _converse(self, command: Command, lines: tuple[str, ...]) -> tuple[tuple[str, ...], Outcome | None]:
        """There is no outcome if it still waits at the end, as a program does that pauses before closing."""
        with self.language.sandbox.spawn(command) as terminal:
            shown = [self._shown(terminal)]
            for line in lines:
                if terminal.outcome:
                    break
                keys = f"{line}\n".encode(self.program.encoding, "replace")
                terminal.send(keys)
                # The echo is left on and taken out, since a line editor such as Node's makes its own.
                shown.append(self._shown(terminal).removeprefix(self._text(keys)))
            return tuple(shown), terminal.outcome

    def _shown(self, terminal: Terminal) -> str:
        # The terminal turns each line feed into CR LF, even one that a CR came before.
        return _TERMINAL_CONTROL.sub("", self._text(terminal.read().replace(b"\r\n", b"\n")))

    def _text(self, data: bytes) -> str:
        text = as_text(data, self.program.encoding)
        if "/" not in text:
            return text
        # A traceback names folders that differ with the run and the machine.
        cached = (folder for folder in self.program.readable if folder.parent == cache_folder())
        for folder in (self.program.folder, *cached):
            text = text.replace(f"{folder}/", "./")
        return text

    def _ended(self, output: Output, errors: str, outcome: Outcome | None) -> ProgramRun:
        if outcome is None or (outcome.ending, outcome.code) == ("exit", 0):
            return ProgramRun(output, errors, None, None, exit_code=outcome.code if outcome else None)
        if outcome.ending not in ("exit", "signal"):
            return ProgramRun(output, errors, limit_met(outcome.ending, self.limits), None, met_a_limit=True)
        # An exit code alone is no fault: programs end with 1 on bad input, or with whatever `void main` left.
        crash = self.language.read_crash(errors, self.sources)
        cause = crash.cause if crash else _signal_name(outcome) if outcome.ending == "signal" else None
        if cause is None:
            return ProgramRun(output, errors, None, None, exit_code=outcome.code)
        return ProgramRun(output, errors, crashed(cause), crash)


def crashed(cause: str) -> Message:
    return msg("The program crashed: {cause}", cause=cause)


def _signal_name(outcome: Outcome) -> str:
    known = outcome.code in signal.valid_signals()
    return (known and signal.strsignal(outcome.code)) or f"signal {outcome.code}"
