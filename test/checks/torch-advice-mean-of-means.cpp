// RUN: exits 1 nntidy check --checks=torch-advice-mean-of-means %s -- | %diagnostics

#include <torch/torch.h>

namespace mean_of_means {
using namespace torch;
namespace F = nn::functional;

using Batches = std::vector<data::Example<>>;
inline double by_size(nn::Linear model, const Batches &batches) {
  nn::CrossEntropyLoss criterion;
  double sum = 0;
  for (const auto &batch : batches)
    sum += criterion(model(batch.data), batch.target).item().toDouble();
  // CHECK: :[[@LINE+2]]:14: warning: 'sum' is a sum of batch means divided by the number of batches; a short last batch will count as much as a full one [torch-advice-mean-of-means]
  // CHECK: :[[@LINE-2]]:9: note: the means are added here
  return sum / static_cast<double>(batches.size());
}

// The rest must stay silent.

inline double ensemble(std::vector<nn::Linear> &models, Tensor x, Tensor y) {
  double sum = 0;
  for (auto &model : models)
    sum += mse_loss(model(x), y).item<double>();
  return sum / models.size();
}
inline double by_examples(nn::Linear model, const Batches &batches, int64_t examples) {
  double sum = 0;
  for (const auto &batch : batches)
    sum += mse_loss(model(batch.data), batch.target, Reduction::Sum).item<double>();
  return sum / examples + sum / batches.size();
}

} // namespace mean_of_means
