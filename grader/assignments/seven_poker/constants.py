"""A changed constant is one mistake. The rest of the work is judged as if it had not been made."""

import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from grader.judging.assignment import Job
from grader.languages.base import Driver
from grader.model.findings import Examination

HEADER = "fair_play.header"


def forgiving_constants(
    job: Job[Any], driver: Driver, examine: Callable[[Job[Any]], Examination]
) -> Examination:
    """Code may follow the new values or the old, so it is tried with each."""
    found = examine(job)
    changed = [finding.summary.values for finding in found.verdicts[HEADER].findings]
    given = {str(values["name"]): str(values["given"]) for values in changed if "value" in values}
    if not given or _lost(found) == 1:
        return found
    sources = {name: _restored(text, given) for name, text in job.sources.items()}
    with tempfile.TemporaryDirectory(dir=job.program.folder.parent) as folder:
        if not (program := job.language.build(sources, driver, Path(folder)).program):
            return found
        again = examine(replace(job, sources=sources, program=program))
    again = msgspec.structs.replace(again, verdicts={**again.verdicts, HEADER: found.verdicts[HEADER]})
    return min(found, again, key=_lost)


def _lost(examination: Examination) -> int:
    return sum(verdict.outcome != "passed" for verdict in examination.verdicts.values())


def _restored(text: str, given: Mapping[str, str]) -> str:
    definition = rf"(#\s*define\s+|\b(?=\w+\s*=[^=]))({'|'.join(given)})\b(\s*=?\s*)-?\d+"
    return re.sub(definition, lambda match: match[1] + match[2] + match[3] + given[match[2]], text)
