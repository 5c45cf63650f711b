"""Saves the runs that precision_test.cpp repeats."""

import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, TensorDataset


def run(dtype=None, scaler=None, decay=None, use_buffers=False):
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1d(5), nn.Dropout(0.2), nn.Linear(5, 2))
    x = torch.randn(40, 3)
    loader = DataLoader(TensorDataset(x, (x.sum(1) > 0).long()), 8, shuffle=True)
    optimizer = torch.optim.SGD(net.parameters(), 0.2, momentum=0.5)
    scaler = scaler or torch.amp.GradScaler("cpu", enabled=False)
    how = decay and get_ema_multi_avg_fn(decay)
    average, scales = AveragedModel(net, multi_avg_fn=how, use_buffers=use_buffers), []
    for _ in range(6):
        for inputs, labels in loader:
            with torch.autocast("cpu", dtype, enabled=dtype is not None):
                loss = nn.functional.cross_entropy(net(inputs), labels)
            scaler.scale(loss).backward()
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(net.parameters(), 0.5)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
            average.update_parameters(net)
            scales.append(scaler.get_scale())
    return {
        "model": net.state_dict(),
        "average": average.module.state_dict(),
        "scales": torch.tensor(scales, dtype=torch.float64),
        "scaler": scaler.state_dict(),
    }


runs = {
    "bfloat16": run(torch.bfloat16),
    "float16": run(torch.float16, torch.amp.GradScaler("cpu", 2.0**20, growth_interval=3)),
    "equal": run(),
    "decaying": run(decay=0.9),
    "with buffers": run(decay=0.9, use_buffers=True),
}
changes = runs["float16"]["scales"].diff().sign()
assert (changes > 0).sum() > 2 and (changes < 0).sum() > 2, changes
assert not torch.allclose(*(runs[k]["model"]["0.weight"] for k in ("bfloat16", "equal")), 1e-4)
torch.save(runs, "precision.pt")
