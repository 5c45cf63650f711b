"""Saves the batches, rates and updates that Oracle.Sequences* compare with."""

import itertools

import torch
from torch.optim import lr_scheduler as lr
from torch.utils.data import DataLoader, TensorDataset

orders = []
for rows, size, shuffle, drop, own, stop in itertools.product(
    (8, 10), (1, 4, 8), (False, True), (False, True), (False, True), (1, 2, 99)
):
    torch.manual_seed(len(orders))
    generator = torch.Generator().manual_seed(7) if own else None
    data = TensorDataset(torch.arange(rows))
    loader = DataLoader(data, size, shuffle, drop_last=drop, generator=generator)
    batches = [x for _ in range(3) for [x] in itertools.islice(loader, stop)]
    options = dict(rows=rows, size=size, shuffle=shuffle, drop=drop, own=own, stop=stop)
    orders.append(options | {"length": len(loader), "batches": batches, "next": torch.rand(1)})

SCHEDULES = {
    "step": lambda o: [lr.StepLR(o, 3, 0.5)],
    "multi-step": lambda o: [lr.MultiStepLR(o, [0, 7, 2, 7])],
    "linear": lambda o: [lr.LinearLR(o)],
    "linear down": lambda o: [lr.LinearLR(o, 1, 0, 9)],
    "cosine": lambda o: [lr.CosineAnnealingLR(o, 4, 1e-3)],
    "one cycle": lambda o: [lr.OneCycleLR(o, 3e-4, 20)],
    "three phases": lambda o: [
        lr.OneCycleLR(o, [0.1, 0.2], 20, pct_start=0.25, anneal_strategy="linear", three_phase=True)
    ],
    "chained": lambda o: [lr.LinearLR(o, 0.1, 1, 6), lr.CosineAnnealingLR(o, 30), lr.StepLR(o, 4)],
    "sequential": lambda o: [
        lr.SequentialLR(o, [lr.LinearLR(o, 0.1, 1, 8), lr.CosineAnnealingLR(o, 15)], [5])
    ],
    "sequential to a cycle": lambda o: [
        lr.SequentialLR(o, [lr.CosineAnnealingLR(o, 2), lr.OneCycleLR(o, 0.5, 15)], [5])
    ],
    "sequential from a cycle": lambda o: [
        lr.SequentialLR(o, [lr.OneCycleLR(o, 0.5, 15), lr.LinearLR(o, 0.1, 1, 8)], [5])
    ],
    "sequential cycles": lambda o: [
        lr.SequentialLR(o, [lr.OneCycleLR(o, 0.5, 15), lr.OneCycleLR(o, 0.2, 16)], [5])
    ],
}
schedules = {}
for (name, make), kind in itertools.product(SCHEDULES.items(), ("SGD", "AdamW")):
    groups = [{"params": [torch.zeros(1, requires_grad=True)], "lr": rate} for rate in (0.1, 0.03)]
    optimizer = getattr(torch.optim, kind)(groups)
    schedulers, rows = make(optimizer), []
    for step in range(21):
        if step:
            optimizer.step()
            for scheduler in schedulers:
                scheduler.step()
        group = optimizer.param_groups[1]
        momentum = group["momentum"] if kind == "SGD" else group["betas"][0]
        rows.append([*schedulers[-1].get_last_lr(), group["lr"], momentum])
    schedules.setdefault(name, {})[kind] = torch.tensor(rows, dtype=torch.float64)

torch.manual_seed(0)
weights = [torch.randn(5, 7, requires_grad=True), torch.randn(3, requires_grad=True)]
optimizer, norms = torch.optim.AdamW(weights, 0.05, weight_decay=0.1, amsgrad=True), []
for _ in range(10):
    for weight in weights:
        weight.grad = torch.randn(weight.shape)
    norms.append(torch.nn.utils.clip_grad_norm_(weights, 6))
    optimizer.step()

updates = {"weights": weights, "norms": torch.stack(norms)}
torch.save({"orders": orders, "schedules": schedules, "updates": updates}, "sequences.pt")
