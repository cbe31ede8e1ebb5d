import re

from grader.resources import DATA

LOCK = (DATA / "requirements.lock").read_text()


def test_it_holds_only_pins():
    assert not [line for line in LOCK.splitlines() if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line)]


def test_it_pins_every_dependency():
    project = (
        (DATA / "pyproject.toml").read_text().partition("\ndependencies")[2].partition("[project.scripts]")[0]
    )
    needed = {re.sub(r"[._]", "-", name).lower() for name in re.findall(r'"([\w.-]+)[^"]*"', project)}
    assert "jinja2" in needed
    assert not needed - {line.partition("==")[0] for line in LOCK.splitlines()} - {"deckgrader"}, (
        "run `make lock`"
    )
