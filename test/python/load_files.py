"""Opens what Oracle.Files* wrote."""

import os

import torch
from safetensors.torch import load_file
from twin import Net, assorted


def load(path):
    return torch.load(path, weights_only=True)


assert not os.path.exists("sprung")

run = load("cpp-run.pt")
for state in (load("cpp.pt"), load_file("cpp.safetensors"), load("cpp-checkpoint.pt")["model"]):
    net = Net().eval()
    net.load_state_dict(state)
    torch.testing.assert_close(net(run["tokens"]), run["output"])
state = load("cpp.pt")
assert list(state) == list(net.state_dict())
assert state["head.weight"].data_ptr() == state["embedding.weight"].data_ptr()
assert torch.equal(torch.load("cpp.pt", mmap=True)["gain"], state["gain"])

checkpoint = load("cpp-checkpoint.pt")
assert checkpoint["metadata"] == {"note": "é\n", "values": [None, True, -(2**40), 0.1]}
assert checkpoint["optimizer"]["state"]["model.gain"]["step"] == 1
torch.set_rng_state(checkpoint["random"]["cpu"])
assert torch.equal(torch.rand(3), run["next_random"])

for found, wanted in (
    (load("cpp-assorted.pt"), assorted()),
    (load_file("cpp-assorted.safetensors"), assorted(for_safetensors=True)),
):
    assert found.keys() == wanted.keys()
    for key, tensor in wanted.items():
        assert (found[key].dtype, found[key].shape) == (tensor.dtype, tensor.shape), key
        assert found[key].tolist() == tensor.tolist(), key
