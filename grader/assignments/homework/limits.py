"""How a student is told that a run met a limit."""

from grader.model.messages import Message, msg
from grader.sandbox.base import Ending, Limits


def limit_met(ending: Ending, limits: Limits) -> Message:
    return {
        "cpu": msg("The program was still running after {seconds:g} s.", seconds=limits.cpu_seconds),
        "wall": msg("The program stood still and never ended."),
        "memory": msg("The program needed more than {size} MB of memory.", size=limits.memory_mb),
        "processes": msg("The program started too many processes."),
        "output": msg("The program printed more than {size} MB.", size=limits.output_mb),
        "disk": msg("The program wrote more than {size} MB of files.", size=limits.disk_mb),
    }[ending]
