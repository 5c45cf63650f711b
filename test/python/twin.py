"""The model of oracle_test.cpp, in Python."""

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.rand(8))
        self.offset = nn.Buffer(torch.rand(8))
        self.embedding = nn.Embedding(11, 8)
        self.conv = nn.Conv1d(8, 8, 3, padding=1)
        self.norm = nn.BatchNorm1d(8)
        self.lstm = nn.LSTM(8, 4, num_layers=2, bidirectional=True)
        self.attention = nn.MultiheadAttention(8, 2)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16)
        self.head = nn.Linear(8, 11, bias=False)
        self.head.weight = self.embedding.weight

    def forward(self, tokens):
        x = self.embedding(tokens).transpose(1, 2)
        x = self.lstm(self.norm(self.conv(x)).permute(2, 0, 1))[0]
        x = self.encoder(x + self.attention(x, x, x)[0])
        return self.head(x * self.gain + self.offset)


DTYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
DTYPES += ["float16", "float32", "float64", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
DTYPES += ["bool", "complex64", "complex128"]


def assorted(for_safetensors=False):
    """A tensor of each dtype, and each kind of view."""
    base = torch.arange(24.0).view(4, 6)
    found = {name: base[:2].to(getattr(torch, name), copy=True) for name in DTYPES}
    found |= {"scalar": torch.tensor(1.5), "empty": torch.empty(0, 3), 'é "\\\n': torch.ones(3)}
    if for_safetensors:
        del found["complex128"]
        return found
    complex_ = torch.tensor([1 + 2j])
    return found | {
        "base": base,
        "transposed": base.t(),
        "slice": base[1:, ::2],
        "expanded": base[2].expand(3, 6),
        "parameter": nn.Parameter(base * 2),
        "buffer": nn.Buffer(base * 3),
        "conjugate": complex_.conj(),
        "negative": complex_.clone().conj().imag,
    }
