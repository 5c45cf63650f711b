// The C++ side of docs/porting.md. Run llama.py first, in the same folder.
// Usage: example-llama [bfloat16]
#include "llama.h"

#include <nntidy/record.h>
#include <nntidy/state_dict.h>

#include <cstdio>

int main(int argc, char **argv) try {
  if (argc > 2 || (argc == 2 && std::string_view(argv[1]) != "bfloat16")) {
    std::fputs("Usage: example-llama [bfloat16]\n", stderr);
    return 2;
  }
  Llama model;
  nntidy::load_state_dict(model, "weights");
  if (argc == 2)
    model->to(torch::kBFloat16);

  model->eval();
  const torch::NoGradGuard no_grad;
  const auto tokens = torch::tensor({{1, 17, 42, 5, 88, 23}});
  auto logits = nntidy::record(model, "cpp.pt", [&] { return model(tokens); });

  std::printf("logits:");
  for (int i = 0; i < 4; ++i)
    std::printf(" %.4f", logits[0][-1][i].item<double>());
  std::printf("\n");
} catch (const c10::Error &error) {
  std::fprintf(stderr, "%s\n", error.msg().c_str());
  return 1;
}
