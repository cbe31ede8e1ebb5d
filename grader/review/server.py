"""The routes of the review page, and who may use them."""

import secrets
import socket
from typing import Any

from flask import Blueprint, Flask, Response, abort, after_this_request, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from grader.model.errors import GraderError, UsageError
from grader.model.messages import msg
from grader.report.student import student_page
from grader.review.forms import marks_from
from grader.review.page import needs_work, outcome_of, review_page
from grader.review.session import Session

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 32 * 2**20
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A request's address holds the token."""


def listen(session: Session, port: int) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to serve, and its address. Port 0 is any free one."""
    token = secrets.token_urlsafe(18)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            msg(
                "can't listen on port {port} ({reason}); choose another --port",
                port=port,
                reason=str(error.strerror),
            )
        ) from error
    with listener:
        app = application(session, token)
        server = make_server(LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
        return server, f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"


def application(session: Session, token: str) -> Flask:
    """The token is the first part of every path. A cookie would be sent to this host's other ports too."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)
    app.register_blueprint(_routes(session), url_prefix=f"/{token}")

    @app.before_request
    def guard() -> ResponseReturnValue | None:
        # Any port will do, so that the page works through `ssh -L`.
        host = request.headers.get("Host", "")
        origin = request.headers.get("Origin")
        local = host.partition(":")[0] in (LOOPBACK, "localhost")
        same_origin = origin == f"http://{host}" or (origin is None and request.method in ("GET", "HEAD"))
        known = secrets.compare_digest(request.path[1:].partition("/")[0].encode(), token.encode())
        if local and same_origin and known:
            return None
        return _plain(
            msg("Open the address that `grade review` printed. It changes with every run.").say(
                session.locale
            ),
            403,
        )

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(UsageError)
    @app.errorhandler(GraderError)
    def explain(error: UsageError | GraderError) -> Response:
        return _plain(error.message.say(session.locale), 400)

    return app


def _routes(session: Session) -> Blueprint:
    routes = Blueprint("review", __name__)

    @routes.url_value_preprocessor
    def known_student(endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and values["student_id"] not in session.store.class_ids(session.batch()):
            abort(_plain(msg("There is no such student in this batch.").say(session.locale), 404))

    @routes.get("/")
    def start() -> ResponseReturnValue:
        grades = session.grades()
        first = next(filter(needs_work, grades.values()), next(iter(grades.values())))
        return redirect(url_for(".student", student_id=first.result.student_id))

    @routes.get("/students/<student_id>/")
    def student(student_id: str) -> str:
        return review_page(session, student_id)

    @routes.post("/students/<student_id>/")
    def decide(student_id: str) -> ResponseReturnValue:
        marks = marks_from(request.form, session, student_id)

        @after_this_request  # also when the mark is saved and its regrade fails
        def name_the_mark(response: Response) -> Response:
            response.headers["X-Mark"] = " ".join(mark.id for mark in marks)
            return response

        session.record(*marks)
        return review_page(session, student_id), {"X-Saved": outcome_of(marks[0], session)}

    @routes.post("/students/<student_id>/hints")
    def find_hints(student_id: str) -> Response:
        session.find_hints(student_id)
        return _plain("", 200)

    @routes.get("/students/<student_id>/hints")
    def progress(student_id: str) -> Response:
        return _plain(" / ".join(map(str, session.searched.get(student_id, ()))), 200)

    @routes.get("/students/<student_id>/report.html")
    def report(student_id: str) -> str:
        return student_page(session.grades()[student_id], session.locale)

    return routes


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")
