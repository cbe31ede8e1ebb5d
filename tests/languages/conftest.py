import itertools
from dataclasses import dataclass, field

import pytest

from grader.languages.base import Build, Driver, Language, MissingToolchain
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.model.result import BuildLog
from grader.sandbox.base import Limits
from grader.sandbox.choose import best_sandbox
from grader.sandbox.unconfined import Unconfined

MAIN_FILES = {name: kind.main_file for name, kind in LANGUAGES.items()}
LIMITS = Limits(cpu_seconds=10)


@dataclass
class Built:
    language: Language
    sources: dict
    build: Build

    def run(self, stdin=b"", **env):
        assert self.build.program, self.build.log.output
        return self.language.sandbox.run(self.build.program.command(LIMITS, **env), stdin)

    def output(self, stdin=b"", **env):
        outcome = self.run(stdin, **env)
        assert (outcome.ending, outcome.code) == ("exit", 0), outcome
        return outcome.stdout.decode(self.build.program.encoding)

    def crash(self):
        return self.language.read_crash(self.run().stderr.decode(), self.sources)

    @property
    def refused(self):
        return self.build.program is None and self.build.doubt is None

    @property
    def hints(self):
        return " ".join(hint.say() for hint in self.build.log.hints)

    @property
    def first_error(self):
        place = next(one.place for one in self.build.log.diagnostics if one.severity == "error")
        return place and (place.file, place.line)

    @property
    def flags(self):
        return [flag.code for flag in self.build.flags]


@dataclass
class Recording:
    """A sandbox that keeps the command line of each launch."""

    sandbox: object
    launches: list = field(default_factory=list)

    def run(self, command, stdin=b""):
        self.launches.append(" ".join(command.argv))
        return self.sandbox.run(command, stdin)


@pytest.fixture(scope="session")
def sandbox():
    return best_sandbox() or Unconfined()


@pytest.fixture
def recording(sandbox):
    return Recording(sandbox)


@pytest.fixture
def build(sandbox, tmp_path):
    """Build one file's text, or `{file name: text}`. Other keywords are build settings."""
    numbers = itertools.count()

    def build(name, sources, driver=None, *, compiler=None, sandbox=sandbox, debug=False, **settings):
        language = LANGUAGES[name](sandbox, BuildBlock(**settings), compiler)
        try:
            language.toolchain()
        except MissingToolchain as missing:
            pytest.skip(str(missing))
        sources = {MAIN_FILES[name]: sources} if isinstance(sources, str) else sources
        folder = tmp_path / f"build {next(numbers)}"
        folder.mkdir()
        if debug:
            program = language.build_for_debugging(sources, driver or Driver(), folder)
            return Built(language, sources, Build(program, BuildLog()))
        return Built(language, sources, language.build(sources, driver or Driver(), folder))

    return build
