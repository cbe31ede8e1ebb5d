"""Colours C++. Pygments' own lexer is several times slower, and cost more than the rest of a report."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, String, Text

from grader.languages.syntax import QUOTED

_TYPES = "bool|char|double|float|int|long|short|signed|size_t|unsigned|void|wchar_t|u?int(?:8|16|32|64)_t"
_KEYWORDS = (
    "auto|break|case|catch|class|const|const_cast|constexpr|continue|decltype|default|delete|do|dynamic_cast"
    "|else|enum|explicit|extern|false|for|friend|goto|if|inline|mutable|namespace|new|noexcept|nullptr|NULL"
    "|operator|override|private|protected|public|register|reinterpret_cast|return|sizeof|static|static_cast"
    "|struct|switch|template|this|throw|true|try|typedef|typename|union|using|virtual|volatile|while"
)
_HAS_BODY = r"(?=\s*\([^;{}()]*\)(?:\s*const)?\s*\{)"


class CppHighlighter(RegexLexer):
    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"""[^\w"'/#]+""", Text),
            (rf"(?:{_TYPES})\b", Keyword.Type),
            (rf"(?:{_KEYWORDS})\b", Keyword),
            (r"\d[\w.']*", Number),
            (r'R"([^\s()\\]{0,16})\([\s\S]*?(?:\)\1"|\Z)', String),
            (rf"\w+{_HAS_BODY}|(?:(?<=class )|(?<=struct ))\w+", Name.Function),
            (r"""\w+[^\w"'/#]*""", Text),
            (QUOTED, String),
            (r"//(?:\\\n|.)*|/\*[\s\S]*?(?:\*/|\Z)", Comment),
            (r"#(?:\\\n|/(?![/*])|[^/\n])*", Comment.Preproc),
            (r"/", Text),
        ]
    }
