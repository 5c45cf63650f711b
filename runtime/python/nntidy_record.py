"""Records a forward pass, as nntidy::record does in C++. It needs only PyTorch.

    logits = nntidy_record.record(model, "python.pt", lambda: model(tokens))

`nntidy-checkpoint diff python.pt cpp.pt` then names the first layer that differs.
"""

import dataclasses
import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import TypeVar

import torch
from torch import Tensor, nn

__all__ = ["record"]

Result = TypeVar("Result")


def record(model: nn.Module, path: str | os.PathLike[str], forward: Callable[[], Result]) -> Result:
    """Calls `forward`, writes what went into and came out of each layer of `model` to `path`,
    and returns what `forward` did. If it raises, the file has the layers that ended until then.
    """
    if os.fspath(path).endswith(".safetensors"):
        raise ValueError(f"Cannot record to '{path}': a recording is a .pt file.")
    tape = _Tape()
    with ExitStack() as hooks:
        for key, layer in model.named_modules():
            if key:
                tape.watch(key, layer, hooks)
        try:
            result = forward()
        except Exception as error:
            tape.save(path, None, f"{type(error).__name__}: {error}".splitlines()[0])
            raise
    if not tape.layers and any(model.children()):
        raise ValueError(
            f"Nothing was recorded: the function called no layer of {type(model).__name__}. "
            "It must call that model, and the model must not be compiled."
        )
    tape.save(path, result, None)
    return result


def _tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, Mapping):
        yield from _tensors_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _tensors_in(each)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from _tensors_in([getattr(value, each.name) for each in dataclasses.fields(value)])


class _Tape:
    def __init__(self) -> None:
        self.tensors: list[Tensor | None] = []
        self.layers: list[dict[str, object]] = []
        self._latest: dict[int, tuple[weakref.ref[Tensor], int]] = {}

    def watch(self, key: str, layer: nn.Module, hooks: ExitStack) -> None:
        kind = f"{type(layer).__module__}.{type(layer).__qualname__}"
        # A layer may call itself.
        inputs: list[list[int]] = []

        def before(_: nn.Module, args: object, kwargs: object) -> None:
            inputs.append(self._read([args, kwargs]))

        def after(_: nn.Module, args: object, output: object) -> None:
            self.layers.append(
                {"key": key, "type": kind, "inputs": inputs.pop(), "outputs": self._read(output)}
            )

        hooks.enter_context(layer.register_forward_pre_hook(before, with_kwargs=True))
        hooks.enter_context(layer.register_forward_hook(after))

    def save(self, path: str | os.PathLike[str], result: object, error: str | None) -> None:
        contents = {
            "format": "nntidy-recording",
            "version": 1,
            "hooked": True,
            "tensors": self.tensors,
            "layers": self.layers,
            "outputs": self._read(result),
            "error": error,
        }
        torch.save(contents, path)

    def _read(self, value: object) -> list[int]:
        return [self._index(tensor) for tensor in _tensors_in(value)]

    def _index(self, tensor: Tensor) -> int:
        """A tensor keeps its index until its elements change."""
        copy = None
        special = tensor.is_nested or tensor.is_meta or tensor.is_quantized
        if tensor.layout == torch.strided and not special:
            copy = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
            copy.copy_(tensor.detach())
        if seen := self._latest.get(id(tensor)):
            alive, index = seen
            if alive() is tensor and _same(self.tensors[index], copy):
                return index
        self._latest[id(tensor)] = weakref.ref(tensor), len(self.tensors)
        self.tensors.append(copy)
        return len(self.tensors) - 1


def _same(a: Tensor | None, b: Tensor | None) -> bool:
    """Bytes are compared, so that a NaN equals itself."""
    if a is None or b is None or (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    return torch.equal(a.view(-1).view(torch.uint8), b.view(-1).view(torch.uint8))
