"""Writes LibTorch projects of a chosen size. Each training loop has one fault."""

import json
from pathlib import Path

# A whole program of 30 lines.
SHORT = """\
#include <torch/torch.h>
#include <iostream>

struct NetImpl : torch::nn::Module {
  torch::nn::Linear input{nullptr}, output{nullptr};

  explicit NetImpl(int width) {
    input = register_module("input", torch::nn::Linear(784, width));
    output = register_module("output", torch::nn::Linear(width, 10));
  }

  torch::Tensor forward(torch::Tensor x) {
    x = torch::relu(input(x));
    return output(x);
  }
};
TORCH_MODULE(Net);

int main() {
  const auto images = torch::randn({64, 784});
  const auto labels = torch::randint(10, {64}, torch::kLong);
  Net model(128);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  for (int step = 0; step < 100; ++step) {
    auto loss = torch::nn::functional::cross_entropy(model(images), labels);
    loss.backward();
    optimizer.step();
    std::cout << loss.item<float>() << '\\n';
  }
}
"""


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


def part(name: str) -> dict[str, str]:
    """A header and a source, with three modules and a step that trains the first."""
    first, *others = (f"{name}Net{i}" for i in range(3))
    signature = f"void step{name}({first} model, torch::optim::Adam &optimizer, torch::Tensor x)"
    return {
        f"{name}.h": f"#pragma once\n#include <torch/torch.h>\n{module(first, 4)}{signature};\n",
        f"{name}.cpp": f"""#include "{name}.h"
namespace {{{"".join(module(other, 4) for other in others)}}}
{signature} {{
  model(x).pow(2).mean().backward();
  optimizer.step();
}}
""",
    }


def program(sources: int) -> dict[str, str]:
    """The texts of one program, by name. Each loop is in `main.cpp`, and its fault elsewhere."""
    names = [f"Part{i}" for i in range(sources - 1)]
    main = "".join(f'#include "{name}.h"\n' for name in names)
    for name in names:
        main += f"""
static void train{name}(torch::Tensor x) {{
  {name}Net0 model(64);
  torch::optim::Adam optimizer(model->parameters(), 1e-3);
  for (int epoch = 0; epoch < 10; ++epoch)
    step{name}(model, optimizer, x);
}}
"""
    calls = "".join(f"  train{name}(torch::randn({{8, 64}}));\n" for name in names)
    texts = {file: text for name in names for file, text in part(name).items()}
    return {**texts, "main.cpp": f"{main}\nint main() {{\n{calls}}}\n"}


def project(folder: Path, texts: list[str], flags: list[str]) -> list[Path]:
    """The same as `write`, for sources that have nothing to do with each other."""
    return write(folder, {f"model{i}.cpp": text for i, text in enumerate(texts)}, flags)


def write(folder: Path, texts: dict[str, str], flags: list[str]) -> list[Path]:
    """Writes the files and a compilation database, and returns the sources."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "CMakeLists.txt").write_text("project(generated)\n")
    files = [folder / name for name in texts if name.endswith(".cpp")]
    commands = [
        {"directory": str(folder), "file": str(file), "arguments": [*flags, "-c", str(file)]}
        for file in files
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    return files
