"""The example of docs/python-assignments.md, put where a course would put it."""

import re

from tests.guides import code_blocks
from tests.handins import edited, write_files

(MODULE,), (RUBRIC,), (PROJECT,) = (
    code_blocks("python-assignments.md", k) for k in ("python", "yaml", "toml")
)
SOLUTION = (
    "def factors(n):\n    print('working')\n    return next((n // a, a) for a in range(2, n) if n % a == 0)\n"
)


def by_path(folder):
    write_files(folder, {"factoring.py": MODULE, "factoring.yaml": RUBRIC})
    return {}


def by_package(folder):
    package = {"factoring/__init__.py": "from .rules import ASSIGNMENT", "factoring/rules.py": MODULE}
    write_files(folder, {**package, "factoring.yaml": edited(RUBRIC, "factoring.py", "./factoring")})
    return {}


def by_entry_point(folder):
    """As an installer lays the package out. Returns the environment in which it is installed."""
    group, name, target = re.fullmatch(r'\[.*"(.+)"\]\n(\w+) = "(.+)"\n', PROJECT).groups()
    files = {
        "site/factoring.py": MODULE,
        "site/factoring-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: factoring\nVersion: 1\n",
        "site/factoring-1.dist-info/entry_points.txt": f"[{group}]\n{name} = {target}\n",
        "factoring.yaml": edited(RUBRIC, "factoring.py", "factoring"),
    }
    write_files(folder, files)
    return {"PYTHONPATH": str(folder / "site")}
