"""Compiles the files named, and prints what is wrong with each and what it imports, as JSON lines."""

import _ast
import _json
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, cache_from_source


def report(kind, file, line, text):
    quoted = _json.encode_basestring_ascii
    print(f"[{quoted(kind)}, {quoted(file)}, {line or 1}, {quoted(text)}]")


def imports(statements):
    """Those that run unconditionally, and so cannot be meant to fail."""
    for node in statements:
        if isinstance(node, _ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, _ast.ImportFrom) and not node.level:
            yield node.module, node.lineno
        elif isinstance(node, (_ast.FunctionDef, _ast.ClassDef)):
            yield from imports(node.body)


def save(code, file):
    """As a .pyc that is used without a look at the source's date."""
    os.makedirs(os.path.dirname(cache_from_source(file)), exist_ok=True)
    with open(cache_from_source(file), "wb") as compiled:
        compiled.write(MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8) + marshal.dumps(code))


for file in sys.argv[1:]:
    with open(file, "rb") as source:
        text = source.read()
    try:
        tree = compile(text, file, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        code = compile(text, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        report("error", file, error.lineno, f"{type(error).__name__}: {error.msg}")
    except (ValueError, RecursionError, MemoryError) as error:
        report("error", file, 1, f"{type(error).__name__}: {error}")
    else:
        save(code, file)
        for module, line in imports(tree.body):
            report("import", file, line, module.partition(".")[0])
