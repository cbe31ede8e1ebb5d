"""Small classes for end-to-end tests, and what `grade batch` made of them."""

import json
from pathlib import Path

from grader.engine.kits import archive


def write_files(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def hand_in(inbox: Path, student_id: str, files: dict[str, str]) -> None:
    inbox.mkdir(exist_ok=True)
    packed = archive({name: text.encode() for name, text in files.items()})
    (inbox / f"{student_id}.tar.gz").write_bytes(packed)


def result_of(out: Path, student_id: str) -> dict:
    return json.loads((out / "students" / student_id / "result.json").read_bytes())


def lost(result: dict) -> list[str]:
    return [item["id"] for item in result["items"] if item["outcome"] in ("failed", "blocked")]


def edited(text: str, old: str, new: str) -> str:
    assert text.count(old) == 1, old
    return text.replace(old, new)
