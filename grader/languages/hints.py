"""Words about a failed build that fit more than one language."""

from grader.model.messages import msg

CHANGED_INTERFACE = msg(
    "Your files compile, but the course's code cannot use them. "
    "Keep every class, member and signature of the starter as it was given."
)
LOOKS_LIKE_CODE = msg(
    "The line holds a character that only looks like code, such as a curly quote or a full-width space. "
    "Type the line again."
)
NO_MISTAKE_NAMED = msg("The compiler failed without naming a mistake in the submission.")
TOO_COSTLY = msg(
    "The build ran into a limit on time, memory or size. "
    "Look for an include, a macro or a template that never ends, or for a huge array."
)
UNCLOSED_BRACKET = msg("A bracket or a brace is opened and never closed.")
