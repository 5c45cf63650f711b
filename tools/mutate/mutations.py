"""The faults to plant. They are found in the text, so they owe nothing to the checker."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

CALL = r"^\s*(?P<object>[\w.>()*\[\]-]+?)(?:\.|->)%s;\s*(?://.*)?$"
ZERO_GRAD = re.compile(CALL % r"zero_grad\(\w*\)")
STEP = re.compile(CALL % r"step\(\)")
BACKWARD = re.compile(r"^[^/{}]*(?:\.|->)backward\(.*\);\s*(?://.*)?$")
EVAL = re.compile(CALL % r"(?:eval\(\)|train\(false\))")
GUARD = re.compile(r"^\s*(?:\w+::)*(?:NoGradGuard|InferenceMode) \w+;\s*(?://.*)?$")
SCHEDULER = re.compile(r"sched|decay|plateau", re.IGNORECASE)
REGISTER = r"(?:this->)?register_(?:module|parameter|buffer)\((?:[^,()]|\([^()]*\))+,\s*"
REGISTERED = re.compile(rf"^\s*{REGISTER}(?:this->)?(?P<member>\w+)(?:\[\w+\])?\);\s*$")
ASSIGNED = re.compile(rf"^(?P<head>.*?\b(?P<member>\w+)\s*=\s*){REGISTER}(?P<value>.*)\);\s*$")
# Leaving one of these out of the registry changes nothing.
STATELESS = (
    r"\b(?:\w*(?:ReLU|Pool|Pad|Loss)\w*|Upsample|Sigmoid|Tanh|GELU|SiLU|Mish|ELU|Flatten"
    r"|(?:Log)?Softmax|Identity|Functional|PixelShuffle)\b[^;()]*\b%s\b"
)
# The first arguments of these are widths.
LAYER = re.compile(
    r"\b(?:(?P<two>Linear|Conv(?:Transpose)?[123]d|LSTM|GRU|RNN)|(?:Batch|Instance)Norm[123]d)"
    r"(?:Options)?\((?![\w:]*Options\b|nullptr|\))"
)
ARGUMENT = re.compile(r"\s*(?:/\*.*?\*/)?((?:[^,()\[]|\([^()]*\)|\[[^]]*\])+)[,)]")
DEVICE = r"\((?:this->)?\w*[dD]evice\w*\)"
MOVED = re.compile(CALL % f"to{DEVICE}")
COPIED = re.compile(rf"\.to{DEVICE}")
SQUEEZED = re.compile(r"\.squeeze\([^()]*\)")

GROUPS = {
    "drop-registration": "registration",
    "drop-zero-grad": "order",
    "late-zero-grad": "order",
    "drop-step": "order",
    "early-step": "order",
    "drop-scheduler-step": "order",
    "early-scheduler-step": "order",
    "drop-eval": "mode",
    "drop-guard": "mode",
    "change-width": "tensor",
    "drop-device": "tensor",
    "drop-squeeze": "tensor",
}


@dataclass(frozen=True)
class Mutation:
    kind: str
    line: int
    """The index of the line that changes."""
    replacement: str = "{}"
    before: int | None = None
    """The line that it moves in front of, if it moves."""

    def apply(self, lines: list[str]) -> list[str]:
        """Keeps every line where it is, so that old findings stay recognizable."""
        changed = list(lines)
        changed[self.line] = self.replacement
        if self.before is not None:
            changed[self.before] = lines[self.line].split("//")[0] + lines[self.before]
        return changed


def nearest(lines: list[str], start: int, direction: int, wanted: re.Pattern[str]) -> int | None:
    """The nearest line of the same block that matches, going up or down."""
    depth = 0
    for index in range(start + direction, len(lines) if direction > 0 else -1, direction):
        if depth == 0 and wanted.match(lines[index]):
            return index
        depth += direction * (lines[index].count("{") - lines[index].count("}"))
        if depth < 0:
            break
    return None


def without_comments(text: str) -> list[str]:
    return re.sub(r"/\*.*?\*/", lambda m: "\n" * m[0].count("\n"), text, flags=re.S).split("\n")


def registrations(lines: list[str], declarations: str) -> Iterator[Mutation]:
    for index, line in enumerate(lines):
        match = REGISTERED.match(line) or ASSIGNED.match(line)
        if not match or line.lstrip().startswith("//"):
            continue
        if re.search(STATELESS % match["member"], declarations):
            continue
        value = match.groupdict().get("value")
        if value is None:
            yield Mutation("drop-registration", index)
        elif not re.search(r",\s*(?:true|false)$", value):
            yield Mutation("drop-registration", index, f"{match['head']}{value};")


def updates(lines: list[str]) -> Iterator[Mutation]:
    for index, line in enumerate(lines):
        if match := ZERO_GRAD.match(line):
            yield Mutation("drop-zero-grad", index)
            own_step = re.compile(rf"\s*{re.escape(match['object'])}(?:\.|->)step\(\);")
            step = nearest(lines, index, 1, own_step)
            backward = nearest(lines, index, 1, BACKWARD)
            if step is not None and backward is not None and backward < step:
                yield Mutation("late-zero-grad", index, before=step)
        elif (match := STEP.match(line)) and SCHEDULER.search(match["object"]):
            yield Mutation("drop-scheduler-step", index)
            if (step := nearest(lines, index, -1, STEP)) is not None:
                yield Mutation("early-scheduler-step", index, before=step)
        elif match:
            yield Mutation("drop-step", index)
            if (backward := nearest(lines, index, -1, BACKWARD)) is not None:
                yield Mutation("early-step", index, before=backward)
        elif EVAL.match(line):
            yield Mutation("drop-eval", index)
        elif GUARD.match(line):
            yield Mutation("drop-guard", index)


def widths(line: str) -> Iterator[str]:
    """The line with each width of a layer doubled in turn."""
    for layer in LAYER.finditer(line):
        start = layer.end()
        for _ in range(2 if layer["two"] else 1):
            if width := ARGUMENT.match(line, start):
                yield f"{line[: width.start(1)]}2 * ({width[1]}){line[width.end(1) :]}"
                start = width.end()


def tensors(lines: list[str]) -> Iterator[Mutation]:
    for index, whole in enumerate(lines):
        line = whole.split("//")[0]
        yield from (Mutation("change-width", index, each) for each in widths(line))
        if MOVED.match(line) and "=" not in line:
            yield Mutation("drop-device", index)
            continue
        for kind, call in (("drop-device", COPIED), ("drop-squeeze", SQUEEZED)):
            for each in call.finditer(line):
                yield Mutation(kind, index, line[: each.start()] + line[each.end() :])


def mutations_of(text: str, declarations: str) -> list[Mutation]:
    """`declarations` is text in which the types of the members stand."""
    lines = without_comments(text)
    return [*registrations(lines, declarations), *updates(lines), *tensors(lines)]
