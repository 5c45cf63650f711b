"""The benchmark's rows, as Markdown."""

from dataclasses import dataclass

HEADER = "| Work | nntidy | clang-tidy | Result | Target |\n|---|---|---|---|---|"


@dataclass
class Row:
    work: str
    ours: str
    theirs: str
    result: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        target = self.target + ("" if self.met else " (missed)")
        return f"| {self.work} | {self.ours} | {self.theirs} | {self.result} | {target} |"


def seconds(time: float) -> str:
    return f"{time:.0f} s" if time >= 100 else f"{time:.3g} s"


def faster(work: str, ours: float, theirs: float, target: int | None = None) -> Row:
    ratio = theirs / ours
    result = f"{ratio:.0f}x faster" if ratio >= 10 else f"{ratio:.1f}x faster"
    wanted = f"{target}x" if target else ""
    return Row(work, seconds(ours), seconds(theirs), result, wanted, ratio >= (target or 0))


def tenfold(what: str, before: float, after: float) -> Row:
    times, ratio = f"{seconds(before)} to {seconds(after)}", after / before
    return Row(f"Ten times the {what}", times, "", f"{ratio:.1f}x", "at most 12x", ratio <= 12)
