"""runtime/bench/runtime_bench.cpp in Python. It also makes the files that both read."""

import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import distributed, nn
from torch.utils.data import DataLoader, TensorDataset

EPOCHS = 3


def workload(rows: int, together: bool) -> Callable[[], float]:
    net = nn.Sequential(
        nn.Linear(784, 256), nn.LayerNorm(256), nn.GELU(), nn.Dropout(0.1), nn.Linear(256, 10)
    )
    y = torch.randint(0, 10, (rows,))
    x = torch.randn(10, 784)[y] + 0.5 * torch.randn(rows, 784)

    def share(batch: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
        own = torch.tensor(batch).chunk(distributed.get_world_size())[distributed.get_rank()]
        return x.index_select(0, own), y.index_select(0, own)

    def train() -> float:
        # Several processes get Python's quickest ways: whole batches and the fused kernel.
        data: Any = range(rows) if together else TensorDataset(x, y)
        loader = DataLoader(data, 64, shuffle=True, collate_fn=share if together else None)
        model = nn.parallel.DistributedDataParallel(net) if together else net
        parameters = list(net.parameters())
        groups = [
            {"params": [p for p in parameters if p.dim() >= 2], "weight_decay": 0.01},
            {"params": [p for p in parameters if p.dim() < 2], "weight_decay": 0},
        ]
        optimizer = torch.optim.AdamW(groups, 3e-4, fused=together or None)
        scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-4, EPOCHS * len(loader))
        for _ in range(EPOCHS):
            total = 0.0
            for inputs, labels in loader:
                optimizer.zero_grad()
                loss = nn.functional.cross_entropy(model(inputs), labels)
                torch.autograd.backward(loss)
                nn.utils.clip_grad_norm_(parameters, 1)
                optimizer.step()
                scheduler.step()
                total += loss.item() * len(inputs)
        summed = torch.tensor(total)
        if together:
            distributed.all_reduce(summed)
        return summed.item() / rows

    return train


def report(work: Callable[[], float]) -> None:
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start, result)


def main(way: str, operand: str) -> None:
    state: dict[str, torch.Tensor] = {}

    def read() -> float:
        state.update(torch.load(operand) if operand.endswith(".pt") else load_file(operand))
        return sum(tensor.max().item() for tensor in state.values())

    if way == "read":
        report(read)
    elif way == "write":
        state = {f"layers.{i}.weight": torch.rand(1024, 2048) for i in range(int(operand) // 8)}
        torch.save(state, "state.pt")
        save_file(state, "state.safetensors")
    else:
        torch.set_num_threads(1)
        together = way == "parallel"
        if together:
            distributed.init_process_group("gloo")
        workload(256, together)()
        torch.manual_seed(7)
        train = workload(int(operand), together)
        if together:
            distributed.barrier()
        report(train)
        if together:
            distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
