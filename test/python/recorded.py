"""The model of recorded_test.cpp, which has what makes layers hard to find."""

import torch
from torch import nn


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(8))

    def forward(self, x):
        return self.weight * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 0.01))


class Positions(nn.Module):
    """Its output is made of its weight alone."""

    def __init__(self):
        super().__init__()
        self.table = nn.Parameter(torch.randn(9, 8))

    def forward(self, length):
        return self.table[:length]


class Shift(nn.Module):
    def __init__(self):
        super().__init__()
        self.offset = nn.Buffer(torch.randn(8))

    def forward(self, x):
        return x - self.offset


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = Norm()
        self.up = nn.Linear(8, 8)
        self.act = nn.ReLU(inplace=True)
        self.drop = nn.Dropout()
        self.down = nn.Linear(8, 8)

    def forward(self, x):
        return x + self.down(self.drop(self.act(self.up(self.norm(x)))))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(11, 8)
        self.positions = Positions()
        self.shift = Shift()
        self.block = Block()
        self.conv = nn.Conv1d(8, 8, 3, padding=1, padding_mode="reflect")
        self.stats = nn.BatchNorm1d(8)
        self.lstm = nn.LSTM(8, 8, batch_first=True)
        self.attention = nn.MultiheadAttention(8, 2)
        self.head = nn.Linear(8, 11)
        self.head.weight = self.embed.weight

    def forward(self, tokens):
        x = self.shift(self.embed(tokens) + self.positions(tokens.size(1)))
        x = self.block(self.block(x))
        x = self.stats(self.conv(x.transpose(1, 2))).transpose(1, 2)
        x = self.lstm(x)[0]
        return self.head(self.attention(x, x, x)[0]), x
