"""Writes small valid files into zip/, pickle/ and safetensors/."""

import argparse
import collections
import zipfile
from pathlib import Path

import torch
from safetensors.torch import save_file

torch.manual_seed(0)
for parser in ("zip", "pickle", "safetensors"):
    Path(parser).mkdir(exist_ok=True)

base = torch.randn(4, 6)
values = {
    "state": torch.nn.BatchNorm1d(2).state_dict(),
    "views": [base, base.t(), base[1:, ::2], base[0].expand(2, 6), torch.empty(0, 3)],
    "kinds": (torch.nn.Parameter(base), torch.nn.Buffer(base), base.to(torch.uint16)),
    "flags": torch.ones(2, dtype=torch.complex64).conj(),
    "plain": {1: 2.5, "a": [None, True, -(2**40), 2**80, b"x", {1}, torch.Size([2])]},
    "keys": {0: (1,), "1": torch.device("cuda", 1), 2.5: 0, None: 0, True: 0, torch.int8: 0},
    "dicts": [collections.Counter([3, 3]), collections.defaultdict(list, a=[base])],
    "objects": [argparse.Namespace(a=1), torch.nn.ReLU(), torch.float16, torch.device("cpu")],
}
for index, (name, value) in enumerate(values.items()):
    torch.serialization.set_crc32_options(index % 2 == 0)
    torch.save(value, f"zip/{name}", pickle_protocol=2 + index % 4)
    for protocol in (2, 5):
        torch.serialization.set_crc32_options(True)
        torch.save(value, "one.pt", pickle_protocol=protocol)
        Path(f"pickle/{name}{protocol}").write_bytes(zipfile.ZipFile("one.pt").read("one/data.pkl"))
torch.jit.script(torch.nn.Linear(2, 2)).save("zip/script")
Path("pickle/script").write_bytes(zipfile.ZipFile("zip/script").read("script/data.pkl"))

save_file(dict(values["state"]), "safetensors/state", metadata={"é": "\n"})
save_file({"1.a.0": base.half(), "b": base > 0, "c": torch.empty(0, 2)}, "safetensors/kinds")
