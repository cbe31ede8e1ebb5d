"""Runs one program on one case, on a pipe or a terminal."""

import re
import signal
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grader.assignments.console.rand import raw_values
from grader.assignments.console.rules import ConsoleCase, Output
from grader.cache import cache_folder
from grader.languages.base import Crash, Language, Program
from grader.model.messages import Message, msg
from grader.sandbox.base import Command, Limits, Outcome, Terminal
from grader.sandbox.scratch import scratch_folder

_TERMINAL_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@dataclass(frozen=True)
class ProgramRun:
    output: Output
    errors: str
    fault: Message | None  # why it did not end well
    crash: Crash | None
    met_a_limit: bool


@dataclass(frozen=True)
class CaseRunner:
    language: Language
    sources: Mapping[str, str]
    program: Program
    limits: Limits

    def run(self, deck: ConsoleCase) -> ProgramRun:
        script = ",".join(map(str, [0, *raw_values(deck.rand)]))
        command = self.program.command(self.limits, *deck.arguments, DECKGRADER_RAND=script)
        # A folder of its own, or a program could keep a hidden case's input and print it in another case.
        with scratch_folder() as folder:
            command = replace(command, folder=folder, readable=(*command.readable, command.folder))
            if deck.dialogue is not None:
                shown, outcome = self._converse(command, deck.dialogue)
                return self._ended(shown, shown[-1], outcome)
            typed = deck.input + "\n" * (deck.input[-1:] not in ("", "\n"))
            outcome = self.language.sandbox.run(command, typed.encode(self.program.encoding, "replace"))
        return self._ended(self._text(outcome.stdout), self._text(outcome.stderr), outcome)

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
        text = data.decode(self.program.encoding, "backslashreplace").replace("\r\n", "\n")
        # A traceback names folders that differ with the run and the machine.
        cached = (folder for folder in self.program.readable if folder.parent == cache_folder())
        for folder in (self.program.folder, *cached):
            text = text.replace(f"{folder}/", "./")
        return text

    def _ended(self, output: Output, errors: str, outcome: Outcome | None) -> ProgramRun:
        if outcome is None or (outcome.ending, outcome.code) == ("exit", 0):
            return ProgramRun(output, errors, None, None, met_a_limit=False)
        if outcome.ending not in ("exit", "signal"):
            return ProgramRun(output, errors, self._limit_met(outcome), None, met_a_limit=True)
        # An exit code alone is no fault: programs end with 1 on bad input, or with whatever `void main` left.
        crash = self.language.read_crash(errors, self.sources)
        cause = crash.cause if crash else _signal_name(outcome) if outcome.ending == "signal" else None
        return ProgramRun(output, errors, None if cause is None else crashed(cause), crash, met_a_limit=False)

    def _limit_met(self, outcome: Outcome) -> Message:
        limits = self.limits
        return {
            "cpu": msg("The program was still running after {seconds:g} s.", seconds=limits.cpu_seconds),
            "wall": msg("The program stood still and never ended."),
            "memory": msg("The program needed more than {size} MB of memory.", size=limits.memory_mb),
            "processes": msg("The program started too many processes."),
            "output": msg("The program printed more than {size} MB.", size=limits.output_mb),
            "disk": msg("The program wrote more than {size} MB of files.", size=limits.disk_mb),
        }[outcome.ending]


def crashed(cause: str) -> Message:
    return msg("The program crashed: {cause}", cause=cause)


def _signal_name(outcome: Outcome) -> str:
    known = outcome.code in signal.valid_signals()
    return (known and signal.strsignal(outcome.code)) or f"signal {outcome.code}"
