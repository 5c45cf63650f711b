"""The Python side of docs/porting.md: a small model in the style of Llama.

Usage: python llama.py [bfloat16]
Writes its weights to the folder weights/, and a forward pass to python.pt.
"""

import json
import sys
from pathlib import Path

import nntidy_record
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional as F

VOCABULARY, WIDTH, HIDDEN, DEPTH, HEADS, KEY_HEADS = 96, 32, 80, 2, 4, 2
HEAD_WIDTH = WIDTH // HEADS
EPSILON = 1e-5


class RMSNorm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(WIDTH))

    def forward(self, x):
        wide = x.float()
        scale = torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + EPSILON)
        return self.weight * (wide * scale).to(x.dtype)


class Rotary(nn.Module):
    def __init__(self):
        super().__init__()
        rates = 10000 ** (-torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
        self.register_buffer("inv_freq", rates, persistent=False)

    def forward(self, positions):
        angles = torch.outer(positions, self.inv_freq).repeat(1, 2)
        return angles.cos(), angles.sin()


def rotate(x, cos, sin):
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, WIDTH, bias=False)
        self.k_proj = nn.Linear(WIDTH, KEY_HEADS * HEAD_WIDTH, bias=False)
        self.v_proj = nn.Linear(WIDTH, KEY_HEADS * HEAD_WIDTH, bias=False)
        self.o_proj = nn.Linear(WIDTH, WIDTH, bias=False)

    def forward(self, x, cos, sin):
        q, k, v = (
            layer(x).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)
            for layer in (self.q_proj, self.k_proj, self.v_proj)
        )
        mixed = F.scaled_dot_product_attention(
            rotate(q, cos, sin), rotate(k, cos, sin), v, is_causal=True, enable_gqa=True
        )
        return self.o_proj(mixed.transpose(1, 2).reshape_as(x))


class Mlp(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate_proj = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.up_proj = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.down_proj = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.act_fn = nn.SiLU()

    def forward(self, x):
        return self.down_proj(self.act_fn(self.gate_proj(x)) * self.up_proj(x))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.self_attn = Attention()
        self.mlp = Mlp()
        self.input_layernorm = RMSNorm()
        self.post_attention_layernorm = RMSNorm()

    def forward(self, x, cos, sin):
        x = x + self.self_attn(self.input_layernorm(x), cos, sin)
        return x + self.mlp(self.post_attention_layernorm(x))


class Llama(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed_tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = nn.ModuleList(Block() for _ in range(DEPTH))
        self.norm = RMSNorm()
        self.rotary_emb = Rotary()
        self.lm_head = nn.Linear(WIDTH, VOCABULARY, bias=False)
        self.lm_head.weight = self.embed_tokens.weight

    def forward(self, tokens):
        x = self.embed_tokens(tokens)
        cos, sin = self.rotary_emb(torch.arange(tokens.size(1)))
        for layer in self.layers:
            x = layer(x, cos, sin)
        return self.lm_head(self.norm(x))


@torch.no_grad()
def invent_weights(model):
    """They stand in for trained ones, and bfloat16 holds them exactly."""
    torch.manual_seed(0)
    nn.init.normal_(model.embed_tokens.weight, std=0.02)
    for key, weight in model.named_parameters():
        if "embed" not in key:
            weight.normal_(mean=1 if "norm" in key else 0, std=0.1)
        weight.copy_(weight.bfloat16())


def save_shards(model, folder, count=3):
    """As published models are: the tied weight is there once, under its first key."""
    folder.mkdir(exist_ok=True)
    weights = [(key, weight.detach().bfloat16()) for key, weight in model.named_parameters()]
    places = {}
    for index in range(count):
        name = f"model-{index + 1:05}-of-{count:05}.safetensors"
        shard = dict(weights[index::count])
        save_file(shard, folder / name, metadata={"format": "pt"})
        places |= dict.fromkeys(shard, name)
    size = sum(weight.nbytes for _, weight in weights)
    index = {"metadata": {"total_size": size}, "weight_map": places}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["bfloat16"]):
        sys.exit(__doc__)
    model = Llama()
    invent_weights(model)
    save_shards(model, Path("weights"))
    if sys.argv[1:]:
        model.to(torch.bfloat16)

    model.eval()
    tokens = torch.tensor([[1, 17, 42, 5, 88, 23]])
    logits = nntidy_record.record(model, "python.pt", lambda: model(tokens))
    print("logits:", *(f"{each:.4f}" for each in logits[0, -1, :4].tolist()))
