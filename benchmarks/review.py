"""What the review page costs a TA: opening a student, and saving a mark, in a class that is all marked.

Run from the checkout: python -m benchmarks.review
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import thread_time

from msgspec.structs import replace

from grader.gradebook.batch import Batch
from grader.gradebook.ledger import record
from grader.gradebook.marks import Remark, new_mark
from grader.gradebook.store import Store
from grader.report.similarity import SAMPLES, read_sources
from grader.review.server import application
from grader.review.session import Session
from grader.rubric.loading import load_rubric
from tests.report import gallery

CLASS_SIZES = (120, 1200)
COMMENTS_EACH = 4
HEADERS = {"Host": "localhost", "Origin": "http://localhost"}


def milliseconds(request: Callable[[], object], times: int) -> str:
    """CPU time of the answer alone: the reports are redrawn by another thread."""
    spent = []
    for _ in range(times):
        start = thread_time()
        request()
        spent.append(thread_time() - start)
    return f"{1000 * median(spent):.0f} ms"


def measure(store: Store, size: int) -> None:
    sources = read_sources(SAMPLES / "seven_poker" / "solutions" / "counting")
    results = [replace(gallery.classmate(number), sources=sources) for number in range(size)]
    store.write_batch(Batch(rubric=load_rubric("seven_poker")))
    marks = []
    for result in results:
        store.write_result(result)
        mark = partial(new_mark, result.student_id, by="ta1", submission_sha256=result.submission_sha256)
        marks += [mark(f"comment:{number}", Remark(f"Remark {number}")) for number in range(COMMENTS_EACH)]
    record(store.root, marks)

    session = Session(store.root, "ta1", "en")
    client, page = application(session, "token").test_client(), f"/token/students/{results[0].student_id}/"

    def ask(method: str) -> None:
        form = {"version": results[0].submission_sha256, "text": "Another remark"}
        assert client.open(page, method=method, headers=HEADERS, data=form).status_code == 200

    show, save = partial(ask, "GET"), partial(ask, "POST")
    print(f"{size} students: first page {milliseconds(show, 1)}, later ones {milliseconds(show, 5)}")
    print(f"{size} students: saving {milliseconds(save, 5)}")
    session.publisher.finish()


if __name__ == "__main__":
    for class_size in CLASS_SIZES:
        with TemporaryDirectory() as folder:
            measure(Store(Path(folder)), class_size)
