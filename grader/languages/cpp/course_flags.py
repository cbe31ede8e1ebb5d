"""The rubric's `build.flags`, for C and C++."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from grader.cache import built_once
from grader.languages.base import BuildSettings, MissingToolchain, Program
from grader.languages.cpp import crashes
from grader.languages.cpp.compiler import Compiler
from grader.languages.tools import Tools
from grader.model.messages import Message, msg
from grader.model.result import Diagnostic
from grader.sandbox.base import Sandbox

_FOR_LINKING = ("-l", "-L", "-Wl,")


class FlagSettings(BuildSettings, frozen=True):
    flags: Annotated[
        tuple[str, ...], Meta(description="For the C or C++ compiler, such as [-Wall, -lm].")
    ] = ()


@dataclass(frozen=True)
class CourseFlags:
    stated: tuple[str, ...]

    @classmethod
    def of(cls, settings: BuildSettings) -> "CourseFlags":
        return cls(tuple(word for flag in getattr(settings, "flags", ()) for word in flag.split()))

    @property
    def compiling(self) -> tuple[str, ...]:
        return tuple(flag for flag in self.stated if not flag.startswith(_FOR_LINKING))

    @property
    def linking(self) -> tuple[str, ...]:
        return tuple(flag for flag in self.stated if flag.startswith(_FOR_LINKING))

    def terms(self, compiler: str, standard: str) -> Message:
        command = " ".join((compiler, f"-std={standard}", *self.stated))
        return msg("Your code must build with `{command}`.", command=command)

    def able_to_run(self, program: Program) -> Program:
        """A course may turn the sanitizers on itself."""
        if not any(flag.startswith("-fsanitize=") for flag in self.stated):
            return program
        return replace(program, env={**program.env, **crashes.ENVIRONMENT}, reserves_address_space=True)

    def hints(self, errors: Iterable[Diagnostic]) -> list[Message]:
        if not (self.stated and any("[-Werror" in error.text for error in errors)):
            return []
        flags = " ".join(self.stated)
        return [msg("The course builds with `{flags}`, so every warning is an error.", flags=flags)]

    def require_known(self, sandbox: Sandbox, compiler: Compiler, dialect: str, standard: str) -> None:
        """A flag or a library that this machine lacks would otherwise fail every student's build."""
        flags = [f"-std={standard}", *self.compiling]

        def build(folder: Path) -> None:
            (folder / "empty").write_text("int main(void) { return 0; }\n")
            step = [compiler.path, *flags, f"-x{dialect}", "empty", *self.linking, "-o", "program"]
            run = Tools(sandbox, compiler.readable, compiler.environment).run([step], folder)
            if not (run.succeeded and (folder / "program").exists()):
                raise MissingToolchain(
                    msg(
                        "{compiler} can't build even an empty program with `{flags}`, which the rubric's "
                        "`build` asks for. Mend that, or install what it needs. {error}",
                        compiler=compiler.path,
                        flags=" ".join((*flags, *self.linking)),
                        error=run.stderr.strip().partition("\n")[0][:300],
                    )
                )

        built_once("course-flags", repr((compiler.identity, dialect, standard, self.stated)), build)
