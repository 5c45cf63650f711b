"""Prints analyzer/api/Aten.def, which says what ATen's operations do to their first tensor.

    tools/dev run python tools/aten.py > analyzer/api/Aten.def

PyTorch's own warnings about the odd calls go to stderr, and mean nothing here.

A schema marks the arguments that are written, and those that the result may alias. It does not
say when a view is a copy after all, or whether a result can have a graph. So the operations are
also run, on small tensors.
"""

import itertools
import math
import random
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import torch
from torch import Argument, FunctionSchema, Tensor

HEADING = """\
// What ATen's operations do to their first tensor, in LibTorch {version}. One that
// returns a new tensor, which may have a graph, is not listed.
// Written by tools/aten.py; do not edit.
"""
# Internal operations, and the kernels of backends that a build may lack.
NOT_PUBLIC = re.compile(
    r"^_[a-z]|backward|qparams|^(cudnn|fbgemm|miopen|mkldnn|mps|quantized|thnn)_"
)
# These update running statistics, and their schemas do not say so.
WRITES_UNMARKED = re.compile(r"batch_norm|instance_norm")
CALLS_PER_TENSOR = 200
VALUES: dict[str, list[Any]] = {
    "bool": [False, True],
    "int": [1, 0, 2, -1],
    "float": [0.5, 1.0],
    "number": [1, 0, 2],
    "List[int]": [[1], [0], [-1], [1, 1], [1, 0], [2, 2], [2, 1], [1, 2], [2, 2, 2]],
    "ScalarType": [torch.float32],
}


@dataclass(frozen=True)
class Outcome:
    first: Tensor
    results: list[Tensor]

    def shares(self) -> bool:
        return all(
            each.layout == torch.strided
            and each.untyped_storage().data_ptr() == self.first.untyped_storage().data_ptr()
            for each in self.results
        )


def is_tensor(argument: Argument) -> bool:
    return "Tensor" in str(argument.type)


def is_written(argument: Argument) -> bool:
    return argument.alias_info is not None and argument.alias_info.is_write


def subject_of(schema: FunctionSchema) -> Argument:
    return next(filter(is_tensor, schema.arguments))


def read_schemas() -> dict[str, list[FunctionSchema]]:
    """By name, the overloads that take a tensor. In C++ those with an `out` have other names."""
    found = defaultdict(list)
    text = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text()
    for name, rest in re.findall(r"^- func: (\w+)(.*)", text, re.MULTILINE):
        schema = torch._C.parse_schema(f"aten::{name}{rest}")
        if (
            not NOT_PUBLIC.search(name)
            and any(map(is_tensor, schema.arguments))
            and not any(each.is_out for each in schema.arguments)
        ):
            found[name].append(schema)
    return found


def trainable(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.rand(shape, dtype=dtype, requires_grad=True)


def first_tensors(schema: FunctionSchema) -> list[Tensor]:
    """Sides of one length fit the most operations."""
    found = [trainable(*[2] * rank) for rank in (2, 1, 3, 4, 0)]
    found += [trainable(2, 2).t(), trainable(2, 2, 2).mT, trainable(2, 2, dtype=torch.complex64)]
    # Beside other tensors, integers might pass only because no index fitted the floats.
    if sum(map(is_tensor, schema.arguments)) == 1:
        found.append(torch.tensor([0, 1]))
    return found


def choices(argument: Argument, first: Tensor) -> list[Any]:
    """Values for an argument that is not the first tensor."""
    kind = str(argument.real_type).replace("SymInt", "int")
    optional = re.fullmatch(r"Optional\[(.*)\]", kind)
    kind = optional[1] if optional else kind
    if kind == "Tensor":
        values = [trainable(*first.shape), trainable(2, 2), trainable(2), torch.tensor([0, 1])]
        values.append(trainable(first.numel()))
    else:
        values = VALUES.get(kind, [])
    if argument.has_default_value():
        return [argument.default_value, *values]
    return [None, *values] if optional else values


def calls(schema: FunctionSchema, first: Tensor) -> list[tuple[Any, ...]]:
    """Every combination of arguments, or a fixed sample if there are too many."""
    subject = subject_of(schema)
    given = [first] if "List" in str(subject.type) else first
    pools = [
        [given] if each.name == subject.name else choices(each, first) for each in schema.arguments
    ]
    if math.prod(map(len, pools)) <= CALLS_PER_TENSOR:
        return list(itertools.product(*pools))
    chance = random.Random(0)
    return [tuple(map(chance.choice, pools)) for _ in range(CALLS_PER_TENSOR)]


def run(schema: FunctionSchema) -> Iterator[Outcome]:
    """The outcomes of the calls that the operation accepts."""
    packet = getattr(torch.ops.aten, schema.name.removeprefix("aten::"))
    operation = getattr(packet, schema.overload_name or "default")
    names = [each.name for each in schema.arguments]
    torch.manual_seed(0)
    for first in first_tensors(schema):
        for values in calls(schema, first):
            try:
                result = operation(**dict(zip(names, values, strict=True)))
            except (RuntimeError, IndexError, TypeError, ValueError):
                continue
            results = result if isinstance(result, list | tuple) else [result]
            yield Outcome(first, [each for each in results if isinstance(each, Tensor)])


def kind_of_view(schemas: list[FunctionSchema]) -> str:
    outcomes = [outcome for schema in schemas for outcome in run(schema)]
    from_contiguous = [each for each in outcomes if each.first.is_contiguous()]
    if not from_contiguous or not all(each.shares() for each in from_contiguous):
        return "MayAlias"
    stays_contiguous = all(
        result.is_contiguous() and not result.is_conj()
        for each in from_contiguous
        for result in each.results
    )
    if all(each.shares() for each in outcomes):
        return "View" if stays_contiguous else "StridedView"
    return "ViewIfContiguous" if stays_contiguous else "MayAlias"


def ends_graph(schema: FunctionSchema) -> bool:
    """False also for an operation that accepts none of the calls."""
    if not any(map(is_tensor, schema.returns)):
        return False
    ran = False
    for outcome in run(schema):
        if any(each.requires_grad for each in outcome.results):
            return False
        ran = True
    return ran


def effect_of(name: str, schemas: list[FunctionSchema]) -> str | None:
    subjects = list(map(subject_of, schemas))
    # `retain_grad` and `record_stream` are marked as writes too, and change no value.
    if all(map(is_written, subjects)) and name.endswith("_"):
        return "InPlace"
    if WRITES_UNMARKED.search(name) or any(
        is_written(argument) for each in schemas for argument in each.arguments
    ):
        return "Writes"
    if any(each.alias_info is not None for each in subjects):
        return kind_of_view(schemas)
    return "NoGraph" if all(map(ends_graph, schemas)) else None


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    print(HEADING.format(version=".".join(torch.__version__.split(".")[:2])))
    for name, schemas in sorted(read_schemas().items()):
        if effect := effect_of(name, schemas):
            print(f'NNTIDY_ATEN("{name}", {effect})')


if __name__ == "__main__":
    main()
