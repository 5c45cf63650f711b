"""Saves what Oracle.Files* read, in the ways that users do."""

import argparse
import os
import zipfile
from unittest import mock

import numpy
import torch
from safetensors.torch import save_file, save_model
from twin import Net, assorted

torch.manual_seed(0)
net, tokens = Net(), torch.randint(11, (3, 5))
optimizer = torch.optim.AdamW(net.parameters())
net(tokens).square().mean().backward()
optimizer.step()
state = net.eval().state_dict()
torch.save({"tokens": tokens, "output": net(tokens).detach(), "keys": list(state)}, "run.pt")

torch.save(state, "plain.pt")
torch.save(state, "protocol5.pt", pickle_protocol=5)
save_model(net, "net.safetensors")
with mock.patch("torch.serialization.location_tag", return_value="cuda:1"):
    torch.save(state, "gpu.pt")
assert b"cuda:1" in zipfile.ZipFile("gpu.pt").read("gpu/data.pkl")
torch.serialization.set_crc32_options(False)
torch.save(state, "unsummed.pt")
torch.serialization.set_crc32_options(True)
extras = {"arguments": argparse.Namespace(lr=1), "best": numpy.float64(0.5), "epoch": 2**40}
torch.save({"model": state, "optimizer": optimizer.state_dict(), **extras}, "nested.pt")

torch.save(assorted(), "assorted.pt")
save_file(assorted(for_safetensors=True), "assorted.safetensors", metadata={"any": "text"})


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


torch.save({"weight": Trap()}, "trap.pt")
torch.save(net, "whole.pt")
torch.save({"model": net}, "nested-whole.pt")
torch.save(state, "legacy.pt", _use_new_zipfile_serialization=False)
torch.save({"weight": torch.eye(2).to_sparse()}, "sparse.pt")
with (
    zipfile.ZipFile("plain.pt") as plain,
    zipfile.ZipFile("deflated.pt", "w", zipfile.ZIP_DEFLATED) as deflated,
    zipfile.ZipFile("zip64.pt", "w") as wide,
    mock.patch("zipfile.ZIP64_LIMIT", 0),
):
    for name in plain.namelist():
        deflated.writestr(name, plain.read(name))
        wide.writestr(name, plain.read(name))
numpy.savez("arrays.npz", a=[1])
