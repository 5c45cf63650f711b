"""NetImpl of models.h in Python. Loads what the C++ tests saved, and compares."""

import torch
from torch import nn


def linear():
    return nn.Linear(4, 4)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm, self.activation = linear(), nn.BatchNorm1d(4), nn.Tanh()
        self.gain = nn.Parameter(torch.ones(4))

    def forward(self, x):
        return self.activation(self.norm(self.linear(x))) * self.gain


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(3, 4)
        self.blocks = nn.ModuleList([Block(), Block()])
        self.grid = nn.ModuleList([nn.ModuleList(linear() for _ in range(n)) for n in (1, 2)])
        self.conv1, self.conv2 = linear(), linear()
        self.heads = nn.ModuleDict({"mood": linear(), "topic": linear()})
        self.experts = nn.ModuleDict({"3": linear(), "7": linear()})
        self.gate = nn.Module()
        self.gate.dropout, self.gate.open = nn.Dropout(), nn.Parameter(torch.rand(4))
        self.any = linear()
        self.named = nn.Sequential()
        self.named.first, self.named.squash = linear(), nn.Tanh()
        self.list = nn.ModuleList([linear()])
        self.dict = nn.ModuleDict({"only": linear()})
        self.offsets = nn.ParameterList([torch.rand(4)])
        self.present, self.absent, self.spare = linear(), None, None
        self.gates = nn.ParameterDict({"input": torch.rand(4)})
        self.small = nn.Parameter(torch.rand(4))
        self.fixed = nn.Parameter(torch.rand(4), requires_grad=False)
        self.scale = nn.Buffer(torch.rand(4))
        self.order = nn.Buffer(torch.arange(4))
        self.mask = nn.Buffer(torch.ones(4, dtype=torch.bool))
        self.means = nn.Module()
        for key in "01":
            self.means.register_buffer(key, torch.rand(4))
        self.positions = nn.Buffer(torch.arange(4.0), persistent=False)

    def forward(self, x):
        x = self.stem(x) + self.positions - self.means.get_buffer("0") * self.means.get_buffer("1")
        for block in self.blocks:
            x = block(x)
        for layer in (*self.grid[0], *self.grid[1], self.conv1, self.conv2):
            x = x + layer(x)
        x = self.gate.dropout(x) * self.gate.open + self.experts["3"](x) + self.experts["7"](x)
        x = self.any(x) + self.named(x) + self.present(x)
        x = self.list[0](x) + self.dict["only"](x)
        x = x * self.gates["input"] * self.fixed * self.scale + self.small + self.offsets[0]
        return self.heads["topic"](x) + self.heads["mood"](x)


def schema(state):
    return [(key, value.shape, value.dtype) for key, value in state.items()]


twin = Net().eval()
saved = torch.jit.load("net.pt").state_dict()
assert schema(saved) == schema(twin.state_dict()), (list(saved), list(twin.state_dict()))
assert schema(torch.load("state.pt", weights_only=True)) == schema(saved)
twin.load_state_dict(saved)
x, y = torch.jit.load("run.pt").state_dict().values()
torch.testing.assert_close(twin(x), y)
