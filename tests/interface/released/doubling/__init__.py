"""An assignment written against release 0.1, with the names that its docs offered."""

from grader import Examination, Files, Finding, Rule, verbatim
from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.tally import Check, Misconception, tally
from grader.assignments.calls.trace import Case, command


class Doubling(CalledAssignment):
    rubric_name = "doubling.yaml"

    def files(self):
        return {"python": Files(("double.py",))}

    def items(self):
        return {
            "double.positive": Rule(verbatim("Positive numbers"), verbatim("double(n) gives 2n.")),
            "double.negative": Rule(verbatim("Negative numbers"), verbatim("The sign is kept.")),
        }

    def examine(self, job):
        caller, numbers = Caller(job), (5, 3, 2, -4, -1)
        cases = [Case("double", "numbers", (command("double", n),)) for n in numbers]

        def check(n, case, calls):
            call = calls[-1]
            finding = Finding(verbatim(f"{call} gave {call.value}."))
            rests_on = {"double.positive", "double.negative"} if n < 0 else {"double.positive"}
            right, explain = call.value == 2 * n, lambda: caller.with_fault(finding, case, call)
            return Check(rests_on, "double", right, 2 * n, abs(n), explain, question=n, observed=call.value)

        known = [Misconception({"double.positive"}, verbatim("It squares."), lambda n: n * n)]
        verdicts = tally(map(check, numbers, cases, caller.run(cases)), self.items(), known)
        return Examination(caller.cases_run, verdicts, caller.flags())


ASSIGNMENT = Doubling
