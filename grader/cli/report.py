from grader.cli.options import DEFAULT_OUT, LocaleName, Out


def report(out: Out = DEFAULT_OUT, locale: LocaleName = None) -> None:
    """Redraw the pages and grades.csv from the stored results and marks. No student code runs."""
    from grader.gradebook.store import Store
    from grader.report.locales import choose_locale
    from grader.report.publish import publish
    from grader.report.terminal import show_batch

    store = Store(out)
    rubric = store.read_batch().rubric
    language = choose_locale(locale, rubric.locale)
    with store.lock():
        grades = publish(out, language)
    show_batch(grades, store.index, language, rubric.open_rules)
