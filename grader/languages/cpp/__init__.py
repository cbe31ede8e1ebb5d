"""C++: built as the course's g++ 4.8 would build it."""

from grader.languages.cpp.language import Cpp

LANGUAGE = Cpp
