"""JavaScript needs no build, so building is a check of the syntax."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from grader.languages import c_syntax
from grader.languages.base import (
    Build,
    Completion,
    Crash,
    Driver,
    Language,
    MissingToolchain,
    Program,
    shipped,
)
from grader.languages.javascript.grammar import GRAMMAR
from grader.languages.javascript.stubs import stubs
from grader.languages.scripts import (
    MAX_FRAMES,
    NOTHING_TO_START,
    ending_of,
    files_in_use,
    is_named_by,
    is_undefined,
    main_file,
    own_file,
    own_files,
    syntax_failure,
)
from grader.languages.syntax import Syntax
from grader.languages.tools import (
    LOOKS_LIKE_CODE,
    UNCLOSED_BRACKET,
    Tools,
    cached_files,
    stopped_build,
    version_of,
    write_files,
)
from grader.model.findings import Place
from grader.model.messages import Message, msg
from grader.model.result import BuildLog

OLDEST_NODE = 14
FLAGS = ("--v8-pool-size=1", "--max-old-space-size=256", "--stack-trace-limit=50")

# Ways to bind a name inside brackets: `{ name } =`, `exports = { name }`, `name = () =>`, `name: function`.
_BINDING = re.compile(
    r"\{[\w\s,:]*\}\s*=(?!=)|\b(?:exports|Object\.assign)\b(?s:.*)"
    r"|\b\w+\s*[=:]\s*(?:function\b|[\w\s(),]{0,200}=>)"
)
_CAUSE = re.compile(r"^(?:Uncaught )?(\w*(?:Error|Exception)\b.*|FATAL ERROR: .*)", re.MULTILINE)
_FRAME = re.compile(r"^ +at (?:(?P<function>.*?) \()?(?P<file>[^()\n]+?):(?P<line>\d+):\d+", re.MULTILINE)
# Node.js heads every uncaught throw with its place, even that of a value that is no Error.
_THROWN_AT = re.compile(r"^(?P<file>.+):(?P<line>\d+)\n.*\n\s*\^+\n+(?P<value>.*)", re.MULTILINE)


class JavaScript(Language):
    name = "javascript"
    suffixes = (".js",)
    syntax = Syntax(
        units=(".js", ".cjs", ".mjs"),
        lexer=c_syntax.LEXER,
        grammar=GRAMMAR,
        highlighter="javascript",
        code_only=c_syntax.code_only,
        names_used=re.compile(r"""['"]\./([^'"\n]+)['"]""").findall,
        reflection=(
            r"\b(?:require\.cache|process\.(?:binding|mainModule)|constructor\.constructor|prepareStackTrace)\b"
            r"""|\.calle[er]\.|\brequire\(\s*["'](?:node:)?(?:vm|v8|inspector|module)["']"""
        ),
    )
    main_file = "main.js"
    empty_program = "// Your code here.\n"
    hello_program = 'console.log("hello");\n'
    call_entry = "deckgrader_binding.js"
    evaluator_entry = "deckgrader_evaluator.js"

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        return {name: stubs(text, called) for name, text in model.items()}

    def toolchain(self) -> str:
        return f"Node.js {self._node[1]}"

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        own = own_files(sources, driver, self.suffixes)
        entry = driver.entry or main_file(own, r"require\.main|process\.stdin")
        if entry is None:
            return NOTHING_TO_START
        node = Path(self._node[0])
        runtime = cached_files("javascript-runtime", shipped("javascript/runtime"))
        env = {"NODE_PATH": str(runtime), "UV_THREADPOOL_SIZE": "1"}
        tools = Tools(
            self.sandbox, (node, node.parent.parent / "lib", runtime), env, reserves_address_space=True
        )
        write_files(folder, {**sources, **driver.files})
        checked = [
            *files_in_use(own, driver, entry),
            *(name for name in driver.files if name.endswith(".js")),
        ]
        run = tools.run([[node, *FLAGS, runtime / "deckgrader_check.js", *checked]], folder)
        if stopped := stopped_build(run):
            return stopped
        run.insist("the JavaScript checker")
        argv = (str(node), *FLAGS, "--require", str(runtime / "deckgrader_runtime.js"), str(folder / entry))
        program = Program(argv, folder, tools.readable, env, reserves_address_space=True)
        return syntax_failure(run.stdout, own, driver, _hints) or Build(program, BuildLog())

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        code = "\n".join(map(c_syntax.code_only, sources.values()))
        outermost = c_syntax.without_nested(code) + " ".join(_BINDING.findall(code)).replace("(", " ")
        changed, supplied = dict(sources), []
        for file, text in driver.starter.items():
            for function in c_syntax.functions(c_syntax.code_only(text)) if file in sources else ():
                if is_named_by(driver, function.name) and is_undefined(
                    function.name, sources, code, outermost
                ):
                    changed[file] += f"\n;{text[function.start : function.end]}\n"
                    supplied.append(function.name)
        return Completion(changed, tuple(supplied))

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        report = ending_of(report)
        thrown_at, named = _THROWN_AT.search(report), _CAUSE.search(report)
        if not (named or thrown_at):
            return None
        cause = (named[1] if named else thrown_at["value"] if thrown_at else "")[:300]
        frames = [
            (Place(file, int(frame["line"])), frame.groupdict().get("function"))
            for frame in [*_FRAME.finditer(report)] or filter(None, [thrown_at])
            if (file := own_file(frame["file"], sources))
        ]
        lines = dict.fromkeys(f"    at {name or '<top level>'} ({at.file}:{at.line})" for at, name in frames)
        return Crash(cause, "\n".join([cause, *list(lines)[:MAX_FRAMES]]), frames[0][0] if frames else None)

    @cached_property
    def _node(self) -> tuple[str, str]:
        """Its path and its version."""
        path = shutil.which("node") or shutil.which("nodejs")
        version = path and version_of(path, "--version")
        if not (path and version and int(version.split(".")[0]) >= OLDEST_NODE):
            raise MissingToolchain(
                msg(
                    "JavaScript needs Node.js {oldest} or later. Install the package nodejs.",
                    oldest=OLDEST_NODE,
                )
            )
        return os.path.realpath(path), version


def _hints(error: str, line: str) -> Iterator[Message]:
    if re.search("import statement|token 'export'|top level bodies of modules", error):
        yield msg("The file is loaded as a plain script, as the starter is. Do without import and export.")
    elif "Invalid or unexpected token" in error and not line.isascii():
        yield LOOKS_LIKE_CODE
    elif re.search("Unexpected end of input|missing \\)", error):
        yield UNCLOSED_BRACKET
