"""A model's functions and classes with nothing in them, for students to start from."""

import ast
from collections.abc import Collection, Iterator


def stubs(text: str, called: Collection[str]) -> str:
    try:
        body = ast.parse(text).body
    except (SyntaxError, ValueError):  # which running the model will report
        return ""
    classes = {node.name for node in body if isinstance(node, ast.ClassDef) and node.name in called}
    return "\n\n\n".join(_emptied(body, called, classes, "")) + "\n"


def _emptied(body: list[ast.stmt], called: Collection[str], classes: set[str], indent: str) -> Iterator[str]:
    """Annotations, and defaults that are no constants, may name what the starter lacks."""
    for node in body:
        if isinstance(node, ast.FunctionDef) and (
            node.name in called or (indent and node.name == "__init__")
        ):
            for part in ast.walk(node.args):
                if isinstance(part, ast.arg):
                    part.annotation = None
            node.args.defaults = list(map(_constant, node.args.defaults))
            node.args.kw_defaults = [each and _constant(each) for each in node.args.kw_defaults]
            marks = [ast.unparse(each) for each in node.decorator_list]
            lines = [f"@{each}" for each in marks if each in ("staticmethod", "classmethod", "property")]
            lines += [f"def {node.name}({ast.unparse(node.args)}):", "    pass  # Your code here."]
            yield "\n".join(indent + line for line in lines)
        elif isinstance(node, ast.ClassDef) and node.name in classes and not indent:
            bases = ", ".join(name for name in map(ast.unparse, node.bases) if name in classes)
            members = "\n\n".join(_emptied(node.body, called, classes, "    ")) or "    pass"
            yield f"class {node.name}{f'({bases})' if bases else ''}:\n{members}"


def _constant(node: ast.expr) -> ast.expr:
    return ast.Constant(None) if any(isinstance(part, ast.Name) for part in ast.walk(node)) else node
