"""Gradescope's folder layout, and its part in building the image and grading a submission."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

from grader.sandbox import procfs

MEMORY = 768 << 20
ON_TIME = "2026-04-12T07:00:00.000000-07:00"


class Container:
    def __init__(self, root, env):
        self.root = root
        self.env = {**os.environ, "AUTOGRADER_ROOT": str(root), "DECKGRADER_PYTHON": sys.executable, **env}
        self.peak_bytes = 0
        self.code = self.stdout = None

    def build(self, autograder):
        with zipfile.ZipFile(autograder) as archive:
            archive.extractall(self.root / "source")
            mode = archive.getinfo("run_autograder").external_attr >> 16
        Path(shutil.copy(self.root / "source" / "run_autograder", self.root)).chmod(mode)
        self._run("bash", "source/setup.sh")
        return self

    def grade(self, files, created_at=ON_TIME, **metadata):
        for folder in (self.root / "submission", self.root / "results"):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for name, content in files.items():
            (self.root / "submission" / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        file = self.root / "submission_metadata.json"
        file.unlink(missing_ok=True)
        file.write_text(json.dumps({"id": 1, "created_at": created_at, **metadata}))
        self._run("./run_autograder")
        results = json.loads((self.root / "results" / "results.json").read_bytes())
        assert isinstance(results["score"], int | float) and results["tests"], "Gradescope requires these"
        return results

    def _run(self, *command):
        """The kernel caps each process, and their sum is watched."""
        with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdout=log,
                stderr=log,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
            )
            while process.poll() is None:
                pages = procfs.proc_file(f"{process.pid}/statm").split()[1:2]
                resident = sum(int(each) * resource.getpagesize() for each in pages)
                resident += sum(each.resident_bytes for each in procfs.descendants(process.pid))
                self.peak_bytes = max(self.peak_bytes, resident)
                time.sleep(0.1)
            log.seek(0)
            self.code, self.stdout = process.returncode, log.read()
        assert self.peak_bytes < MEMORY


@contextmanager
def container(**env):
    """Not under pytest's folder, which other users may not enter."""
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        os.chmod(folder, 0o755)
        yield Container(Path(folder).resolve(), env)


def by_item(results):
    return {test["name"].rpartition("(")[2].rstrip(")"): test for test in results["tests"]}


def is_ungraded(results):
    return results["extra_data"] == {"graded": False} and list(by_item(results)) == ["Not graded yet"]
