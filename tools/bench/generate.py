"""Writes LibTorch projects of a chosen size. Each file has one fault."""

import json
from pathlib import Path


def module(name: str, members: int) -> str:
    layers = [f"layer{i}" for i in range(members)]
    declared = "\n".join(f"  torch::nn::Linear {layer}{{nullptr}};" for layer in layers)
    built = "\n".join(
        f'    {layer} = register_module("{layer}", torch::nn::Linear(width, width));'
        for layer in layers
    )
    used = "\n".join(f"    x = torch::relu({layer}(x));" for layer in layers)
    return f"""
struct {name}Impl : torch::nn::Module {{
{declared}
  torch::nn::Sequential head{{nullptr}};
  torch::Tensor scale;

  explicit {name}Impl(int64_t width) {{
{built}
    head = register_module("head", torch::nn::Sequential(
        torch::nn::LayerNorm(torch::nn::LayerNormOptions({{width}})),
        torch::nn::Dropout(0.1), torch::nn::Linear(width, 10)));
    scale = register_buffer("scale", torch::ones({{width}}));
  }}

  torch::Tensor forward(torch::Tensor x) {{
{used}
    return head->forward(x * scale);
  }}
}};
TORCH_MODULE({name});
"""


def source(classes: int = 3, members: int = 4, statements: int = 4) -> str:
    modules = "".join(module(f"Net{i}", members) for i in range(classes))
    terms = "\n".join(
        f"      if (epoch > {i}) loss = loss + 0.01 * output.pow({i + 2}).mean();"
        for i in range(statements)
    )
    return f"""#include <torch/torch.h>
#include <iostream>
#include <vector>
{modules}
void train(const std::vector<torch::data::Example<>> &batches) {{
  Net0 model(64);
  torch::optim::Adam optimizer(model->parameters(), 1e-3);
  for (int epoch = 0; epoch < 10; ++epoch) {{
    for (const auto &batch : batches) {{
      auto output = model(batch.data);
      auto loss = torch::nn::functional::cross_entropy(output, batch.target);
{terms}
      loss.backward();
      optimizer.step();
      std::cout << loss.item<float>() << '\\n';
    }}
  }}
}}
"""


def project(folder: Path, texts: list[str], flags: list[str]) -> list[Path]:
    """Writes the sources and a compilation database, and returns the sources."""
    folder.mkdir(parents=True)
    files = [folder / f"model{i}.cpp" for i in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    commands = [
        {"directory": str(folder), "file": str(file), "arguments": [*flags, "-c", str(file)]}
        for file in files
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    return files
