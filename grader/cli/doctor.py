from typer import Exit

from grader.cli.options import Compiler, LocaleName


def doctor(compiler: Compiler = None, locale: LocaleName = None) -> None:
    """Say what works on this machine, and how to mend what does not."""
    from grader.engine.doctor import examine_machine
    from grader.model.messages import msg
    from grader.report.locales import choose_locale

    language = choose_locale(locale, None)
    states = set()
    for check in examine_machine(compiler):
        states.add(check.state)
        print(f"{check.state:<6} {check.subject:<11} {check.found.say(language)}", flush=True)
        if check.remedy:
            print(" " * 18, check.remedy.say(language))
    ready = "FAILED" not in states
    verdict = (
        msg("This machine is ready to grade.") if ready else msg("Mend what FAILED before grading a class.")
    )
    print(f"\n{verdict.say(language)}")
    raise Exit(0 if ready else 1)
