"""The languages by name."""

from collections.abc import Mapping

from grader.languages.base import Language
from grader.languages.cpp.language import Cpp
from grader.languages.java.language import Java
from grader.languages.javascript.language import JavaScript
from grader.languages.python.language import Python

LANGUAGES: Mapping[str, type[Language]] = {
    language.name: language for language in (Cpp, Python, JavaScript, Java)
}
