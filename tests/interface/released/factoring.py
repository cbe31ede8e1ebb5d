"""The example in the guide of release 0.1, unchanged."""

import random

from grader import Assignment, Driver, Examination, Files, Finding, Listing, Rule, Verdict, verbatim

# It runs in the sandbox beside the student's file. It reports, and judges nothing.
DRIVER = """
import sys
from factors import factors

print("\\nanswer", *factors(int(sys.argv[1])))
"""


class Factoring(Assignment):
    def files(self):
        return {"python": Files(required=("factors.py",))}

    def starter(self, language):
        return {"factors.py": "def factors(n):\n    return 1, n\n"}

    def driver(self, language):
        return Driver(shared={"driver.py": DRIVER}, entry="driver.py")

    def items(self):
        rule = verbatim("Return two whole numbers above 1 whose product is n.")
        return {"factors.pair": Rule(verbatim("A pair of factors"), rule)}

    def examine(self, job):
        chance = random.Random(job.seed)
        numbers = sorted([4, 15, *(chance.randint(2, 99) * chance.randint(2, 99) for _ in range(3))])
        findings = [finding for n in numbers if (finding := self.judge(n, job.run(b"", str(n))))]
        outcome = "failed" if findings else "passed"
        verdict = Verdict(outcome, tuple(findings[:1]), checked=len(numbers), wrong=len(findings))
        return Examination(cases=len(numbers), verdicts={"factors.pair": verdict})

    def judge(self, n, run):
        if (run.ending, run.code) != ("exit", 0):
            errors = Listing(verbatim("Standard error"), run.stderr[-2000:].decode(errors="replace"))
            return Finding(verbatim(f"factors({n}) did not return."), (errors,))
        answer = run.stdout[-200:].decode(errors="replace").rpartition("answer")[2].split()
        if answer not in [[str(a), str(n // a)] for a in range(2, n) if n % a == 0]:
            return Finding(verbatim(f"factors({n}) returned {', '.join(answer)}."))
        return None


ASSIGNMENT = Factoring
