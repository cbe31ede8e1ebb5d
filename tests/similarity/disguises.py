"""What a copier does to a program. Pygments reads it, so that nothing is shared with the detector.

The copies are only compared, never built: reordering may leave a function used before it is declared.
"""

import random
import re
from functools import cache

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Name, String

LIBRARY = {"std", "vector", "string", "size", "push_back", "begin", "end", "cout", "endl", "length", "append"}
TOP_LEVEL = re.compile(r"(?<=\n\}\n)|(?<=\n    \}\n\n)|(?<=\n\n)(?=(?:    )?def )")


@cache
def _lexer(suffix):
    return get_lexer_for_filename("a." + ("cpp" if suffix == "h" else suffix))


def _tokens(file, text):
    return _lexer(file.rpartition(".")[2]).get_tokens(text)


def rename(file, text, kept, luck):
    """Every name that the interface and the library leave free."""
    names = {}
    return "".join(
        names.setdefault(word, f"v{luck.randrange(10**6)}")
        if kind in Name and kind not in Name.Builtin and word not in kept and word not in LIBRARY
        else word
        for kind, word in _tokens(file, text)
    )


def recomment(file, text, kept, luck):
    """New comments, new strings and new layout."""
    sign = "#" if file.endswith(".py") else "//"
    code = "".join(
        ""
        if kind in Comment.Single or kind in Comment.Multiline
        else word.upper()
        if kind in String
        else word
        for kind, word in _tokens(file, re.sub(r"(?m)$", " ", text))
    )
    code = code.replace(", ", " ,").replace(" == ", "==")
    return "".join(f"{line.rstrip()}\n{sign} it's step {luck.random()}\n" for line in code.split("\n"))


def reorder(file, text, kept, luck):
    """The functions in another order."""
    head, *functions = TOP_LEVEL.split(text)
    luck.shuffle(functions)
    return head + "".join(functions)


def pad(file, text, kept, luck):
    """A useless statement after about every fourth line."""
    lines = []
    for line in text.split("\n"):
        lines.append(line)
        if line.strip() and luck.random() < 0.25:
            indent = line[: len(line) - len(line.lstrip())]
            lines.append(f"{indent}spare = {luck.randrange(1000)};")
    return "\n".join(lines)


def disguised(sources, disguises, kept=frozenset(), seed=0):
    luck, copy = random.Random(seed), dict(sources)
    for disguise in disguises:
        copy = {file: disguise(file, text, kept, luck) for file, text in copy.items()}
    return copy


DISGUISES = {
    "renamed": (rename,),
    "new comments, strings and layout": (recomment,),
    "functions reordered": (reorder,),
    "all three": (reorder, rename, recomment),
    "all three, and padded with statements": (reorder, pad, rename, recomment),
}
