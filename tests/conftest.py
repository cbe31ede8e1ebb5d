import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

GRADE = (sys.executable, str(Path(__file__).resolve().parent.parent / "grade.py"))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _unskipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _unskipped((yield), collector.config)


def _unskipped(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped here: {report.longrepr[2]}"
    return report


@pytest.fixture
def start_grade(tmp_path):
    """Start the `grade` command in `tmp_path`, in English. Keywords are environment variables."""
    started = []

    def start(*arguments, **env):
        started.append(
            subprocess.Popen(
                [*GRADE, *map(str, arguments)],
                cwd=tmp_path,
                env={**os.environ, "LC_ALL": "C.UTF-8", "COLUMNS": "200", **env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
                # A suite started in the background would pass on its deafness to Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def run_grade(start_grade):
    """Run the `grade` command to its end. It must exit with `code`, if given, and without a traceback."""

    def run(*arguments, code=None, **env):
        process = start_grade(*arguments, **env)
        stdout, stderr = process.communicate(timeout=900)
        assert "Traceback (most recent call last)" not in stderr, stderr
        assert code in (None, process.returncode), f"exit code {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    return run


@pytest.fixture(scope="session")
def grader_for():
    """The `Grader` of a rubric's name or file, made once."""
    from grader.engine.machine import own_grader
    from grader.rubric.loading import load_rubric

    @cache
    def grader(rubric="seven_poker", compiler=None, thorough=False):
        return own_grader(load_rubric(rubric), compiler, thorough=thorough)

    return grader


@pytest.fixture(scope="session")
def grade_sources(grader_for):
    """The `Result` of `{file name: text}`. The tool's own faults are raised, with their tracebacks."""
    return lambda sources, rubric="seven_poker", **options: grader_for(rubric, **options).grade(sources)


@pytest.fixture(scope="session")
def grade_sample(grader_for):
    """The `Result` of a `tests.corpus.Sample`, under its assignment's rubric unless another is given."""
    return lambda sample, rubric=None, **options: sample.graded_by(
        grader_for(rubric or sample.assignment, **options)
    )


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip(
        "playwright.sync_api", reason="install Playwright: pip install playwright"
    )
    if not (path := shutil.which("chromium")):
        pytest.skip("install Chromium: apt install chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)
