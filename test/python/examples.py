"""mlp.cpp, parallel.cpp, linear.cpp and overfit.cpp of docs/examples, in Python."""

import re
import subprocess

import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, TensorDataset


def seeded(seed):
    return torch.Generator().manual_seed(seed)


def train(model, loader, optimizer, scheduler=None):
    model.train()
    total = 0
    for x, y in loader:
        optimizer.zero_grad()
        loss = cross_entropy(model(x), y)
        loss.backward()
        if scheduler:
            nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        if scheduler:
            scheduler.step()
        total += loss.item() * len(x)
    return total / len(loader.dataset)


@torch.no_grad()
def validate(model, loader):
    model.eval()
    logits, labels = map(torch.cat, zip(*[(model(x), y) for x, y in loader], strict=True))
    return cross_entropy(logits, labels).item(), (logits.argmax(1) == labels).double().mean().item()


def mlp(seed, dropout=0.1):
    torch.manual_seed(seed)
    model = nn.Sequential(
        nn.Linear(784, 256), nn.LayerNorm(256), nn.GELU(), nn.Dropout(dropout), nn.Linear(256, 10)
    )
    generator = seeded(11)
    centres = torch.randn(10, 784, generator=generator)

    def draw(rows):
        labels = torch.randint(0, 10, (rows,), generator=generator)
        noise = 0.5 * torch.randn(rows, 784, generator=generator)
        return TensorDataset(centres[labels] + noise, labels)

    training, validation = DataLoader(draw(256), 64, shuffle=True), DataLoader(draw(80), 64)
    groups = [
        {"params": [p for p in model.parameters() if p.dim() >= 2], "weight_decay": 0.01},
        {"params": [p for p in model.parameters() if p.dim() < 2], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, 3e-4)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-4, 3 * len(training))
    rows = [
        (epoch, train(model, training, optimizer, scheduler), *validate(model, validation))
        for epoch in range(3)
    ]
    best = max(rows, key=lambda row: row[3])
    return [*rows, (best[0], best[3], best[3])]


def linear():
    def draw(rows, seed):
        points = torch.randn(rows, 2, generator=seeded(seed))
        return TensorDataset(points, (points[:, 0] + 0.5 * points[:, 1] > 0).long())

    torch.manual_seed(17)
    training = DataLoader(draw(80, 5), 16, shuffle=True, generator=seeded(7))
    validation = DataLoader(draw(47, 6), 16)
    model = nn.Linear(2, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0.15, momentum=0.9)
    rows = [
        (epoch, train(model, training, optimizer), *validate(model, validation))
        for epoch in range(1, 26)
    ]
    return [*rows, (rows[-1][2], 0.15)]


def overfit():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(20, 64), nn.ReLU(), nn.Linear(64, 5))
    loader = DataLoader(TensorDataset(torch.randn(32, 20), torch.randint(0, 5, (32,))), 32)
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    losses = [train(model, loader, optimizer) for _ in range(300)]
    return [(step, losses[step]) for step in (0, 100, 200, 299)]


def compare(wanted, *command):
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    lines = re.findall(r"^(?:epoch|best|restored|step) .*", output, re.M)
    for line, row in zip(lines, wanted, strict=True):
        found = map(float, re.findall(r"[\d.]+", line))
        assert all(abs(a - b) <= 1e-5 for a, b in zip(found, row, strict=True)), (line, row)
    return lines


first = compare(mlp(7), "example-mlp")[0]
assert re.fullmatch(r"epoch 0 train \d\.\d{6} val \d\.\d{6} acc \d\.\d{6}", first)
for seed in (0, 123456):
    compare(mlp(seed), "example-mlp", "--seed", str(seed))
compare(mlp(7, dropout=0), "example-parallel")
compare(linear(), "example-linear")
compare(overfit(), "example-overfit")
