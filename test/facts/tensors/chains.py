"""Writes random chains of the operations in operations.txt, as C++."""

import argparse
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

DTYPES = ["kFloat", "kDouble", "kLong", "kInt", "kBool", "kByte", "kHalf", "kBFloat16"]
KINDS = {"f": "kFloat", "l": "kLong", "b": "kBool"}
PRELUDE = """#include <torch/torch.h>
namespace nn = torch::nn;
namespace F = torch::nn::functional;
using namespace torch::indexing;
void report(int step, const torch::Tensor &made);
torch::Tensor hide(const torch::Tensor &any);
inline double memory[100];
inline void show(int step, const torch::Tensor &made) {
  report(step, made);
}
"""


@dataclass
class Operation:
    name: str
    expression: str
    layer: str = ""


def operations():
    for line in Path(__file__).with_name("operations.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        for rank in "123" if "#" in line else "0":
            names, *parts = line.replace("#", rank).split(" | ")
            for name in names.split():
                text, arguments, reader, *_ = [each.replace("@", name) for each in parts] + ["", ""]
                layer = text if arguments else ""
                if layer:
                    text = f"{layer}->forward({arguments})"
                if reader.startswith("std"):
                    text = f"{reader}({text})" + ")" * reader.count("(")
                else:
                    text += reader
                yield Operation(name, text, layer), int(rank)


def cut(text):
    """The choices of the `${...}` whose inside `text` begins with, and the text after it."""
    depth, start, choices = 0, 0, []
    for index, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if depth < 0 or (depth == 0 and character == ";"):
            choices.append(text[start:index])
            start = index + 1
        if depth < 0:
            break
    return choices, text[start:]


class Chain:
    """`mode` says what the checker is told: fixed, misfit, symbolic or hidden."""

    def __init__(self, dice, mode):
        self.dice, self.mode = dice, mode
        self.sizes = {name: dice.randint(1 + (mode == "symbolic"), 5) for name in "abcde"}
        self.image = dice.choices("456789", k=3)
        self.rank = 0
        self.last = None
        self.axes = ["a", "b"]

    def size(self, name):
        return name if self.mode == "symbolic" else str(self.sizes.get(name, name))

    def tensor(self, dtype, axes, fill):
        dice, axes = self.dice, list(axes)
        # The checker takes a tensor of unknown rank to have the axis that is named, and a batch.
        can_hide = axes and not (self.rank and len(axes) == self.rank + 1)
        if self.mode == "misfit" and dice.random() < 0.5:
            change, at = dice.randrange(4), dice.randrange(len(axes) + 1)
            if change == 0:
                dtype = dice.choice(DTYPES)
            else:
                axes[at : at + (change > 1)] = [] if change == 3 else [str(dice.randint(1, 7))]
        made = f"torch::{fill}({{{', '.join(map(self.size, axes))}}}, torch::{dtype})"
        return f"hide({made})" if self.mode == "hidden" and can_hide else made

    def any_tensor(self, axes):
        return self.tensor(self.dice.choice(DTYPES + DTYPES[:1] * 8), axes, "ones")

    def word(self, name):
        dice = self.dice
        kind, *axes = name.split() or [""]
        if kind in KINDS and (axes or kind != "b"):
            if axes[-1:] == ["*"]:
                axes[-1:] = self.image[: self.rank]
            elif axes[-1:] == ["ks"]:
                axes[-1:] = dice.choices("123", k=self.rank)
            return self.tensor(KINDS[kind], axes, "zeros" if kind == "l" else "ones")
        if name == "x" and not self.last:
            self.axes = dice.choices("abcd1", k=dice.choice([0, 1, 2, 2, 3, 3, 4]))
            return self.any_tensor(self.axes)
        if name == "y":
            kept = self.axes[dice.choice([0, 0, 1]) :]
            return self.any_tensor(dice.choice([each, each, each, "1"]) for each in kept)
        if name in self.sizes:
            return self.size(name)
        return {
            "x": self.last,
            "k": str(dice.randint(1, 3)),
            "ks": "{" + ", ".join(str(dice.randint(1, 3)) for _ in range(self.rank)) + "}",
            "dim": str(dice.choice([0, 0, 1, 1, -1, -1, 2, -2, 3])),
            "flag": dice.choice(["true", "false"]),
            "number": dice.choice(["2", "2.5", "1.5f", "int64_t{3}"]),
            "dtype": "torch::" + dice.choice(DTYPES),
            "reduction": "torch::" + dice.choice(["kNone", "kSum", "kMean"]),
        }[name]

    def expand(self, text):
        before, found, rest = text.partition("${")
        if not found:
            return text
        choices, after = cut(rest)
        inside = self.expand(self.dice.choice(choices)) if choices[1:] else self.word(choices[0])
        return before + inside + self.expand(after)


def write(seed, rounds):
    dice = random.Random(seed)
    every = list(operations())
    links = [each for each in every if re.match(r"[^;]*\$\{x\}", each[0].expression)]
    lines, calls, steps, layers = PRELUDE.splitlines(), [], {}, []
    for first in every:
        for mode in ["fixed", "fixed", "misfit", dice.choice(["symbolic", "hidden"])] * rounds:
            chain, name = Chain(dice, mode), f"chain{len(calls)}"
            values = ", ".join(map(str, chain.sizes.values()))
            lines.append(f"void {name}(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e) {{")
            calls.append(f"run([] {{ {name}({values}); }});")
            for operation, chain.rank in [first, *dice.choices(links, k=dice.choice([0, 0, 1, 2]))]:
                line = len(lines) + 1
                text = chain.expand(operation.expression)
                lines.append(f"  torch::Tensor t{line} = {text}; show({line}, t{line});")
                chain.last = f"t{line}"
                steps[line] = {"chain": name, "name": operation.name, "sizes": chain.sizes}
                steps[line]["is_fixed"] = mode in ("fixed", "misfit")
            lines.append("}")
        if first[0].layer:
            chain = Chain(dice, "fixed")
            chain.rank = first[1]
            layers.append(chain.expand(first[0].layer))
    classes = [
        f'struct Holder{i} : nn::Module {{ Holder{i}() {{ register_module("m", {layer}); }} }};'
        for i, layer in enumerate(layers)
    ]
    calls += [f'count<Holder{index}>("Holder{index}");' for index in range(len(layers))]
    Path("chains.cpp").write_text("\n".join([*lines, *classes, ""]))
    Path("calls.inc").write_text("\n".join([*calls, ""]))
    Path("steps.json").write_text(json.dumps(steps))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=1)
    write(**vars(parser.parse_args()))
