"""How the tables of workloads.py and calls.py describe what is measured.

A workload is what the command line names. A case is what a benchmark program is asked to run: a
whole workload if its rows come from one measurement, and otherwise a single row.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    unit: str
    has_ratio: bool = True  # False where a quotient would mean nothing.
    items: int = 0  # In the table of growth, how many items the cost was taken among.


@dataclass(frozen=True)
class Workload:
    name: str
    rows: list[Row]
    apart: bool = False  # Each row is a case of its own, with the row's name.
    process: str = ""  # Cases with the same name here share a process. Others have their own.
    on_vulkan: bool = False  # Also written for bare Vulkan.
    on_peers: bool = True  # False if it needs one of Skua's additions.
    once: bool = False  # Too long to repeat in every round.

    def cases(self) -> list[str]:
        return [row.name for row in self.rows] if self.apart else [self.name]


def processes(workloads: list[Workload]) -> list[list[str]]:
    """The cases of the workloads, in a list for each process."""
    found: dict[str, list[str]] = {}
    for workload in workloads:
        for case in workload.cases():
            found.setdefault(workload.process or case, []).append(case)
    return list(found.values())
