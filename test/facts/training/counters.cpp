// Two tests of a counter are two conditions if it may change in between. Every case is correct.
// RUN: nntidy check %s --

#include <functional>
#include <torch/torch.h>

namespace counters {
using namespace torch;

#define ACCUMULATE(counter, advance)                                           \
  void fit(nn::Linear model, optim::SGD &optimizer,                            \
           std::vector<Tensor> &all) {                                         \
    for (auto &x : all) {                                                      \
      if (counter % 4 == 0)                                                    \
        optimizer.zero_grad();                                                 \
      model(x).sum().backward();                                               \
      advance;                                                                 \
      if (counter % 4 == 0)                                                    \
        optimizer.step();                                                      \
    }                                                                          \
  }

struct ThroughACallback {
  int batches = 0;
  std::function<void()> after = [this] { ++batches; };
  ACCUMULATE(batches, after())
};

struct ThroughAPointer {
  int batches = 0;
  int *count = &batches;
  ACCUMULATE(batches, ++*count)
};

struct Progress {
  int batches = 0;
};
struct ThroughASecondName {
  Progress progress;
  Progress *shown = &progress;
  ACCUMULATE(progress.batches, ++shown->batches)
};

struct Bar {
  explicit Bar(int *count);
  void tick();
};
void through_unseen_code(nn::Linear model, optim::SGD &optimizer,
                         std::vector<Tensor> &all) {
  int batches = 0;
  Bar bar(&batches);
  for (auto &x : all) {
    if (batches % 4 == 0)
      optimizer.zero_grad();
    model(x).sum().backward();
    bar.tick();
    if (batches % 4 == 0)
      optimizer.step();
  }
}

} // namespace counters
