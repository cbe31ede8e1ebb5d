"""JavaScript, on Node.js."""

from grader.languages.javascript.language import JavaScript

LANGUAGE = JavaScript
