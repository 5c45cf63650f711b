// Views, copies and results without a graph; layers whose options decide their
// mode.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace operations {
using namespace torch;
using indexing::Ellipsis, indexing::None, indexing::Slice;

inline Tensor picked_rows(const Tensor &rows) {
  std::vector<float> cells(8);
  return torch::from_blob(cells.data(), {4, 2}).index({rows, Slice()});
}

inline Tensor picked_by_list(const std::vector<indexing::TensorIndex> &where) {
  std::vector<float> cells(8);
  return torch::from_blob(cells.data(), {4, 2}).index(where);
}

inline Tensor sliced() {
  std::vector<float> cells(8);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [torch-tensor-dangling-blob]
  return torch::from_blob(cells.data(), {2, 2, 2})
      .index({0, Ellipsis, Slice(1, None)});
}

inline Tensor axes_moved() {
  std::vector<float> cells(8);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [torch-tensor-dangling-blob]
  return torch::from_blob(cells.data(), {4, 2}).movedim(0, 1);
}

inline Tensor moved_and_packed() {
  std::vector<float> cells(8);
  return torch::from_blob(cells.data(), {4, 2}).swapaxes(0, 1).ravel();
}

inline Tensor channels_last() {
  std::vector<float> cells(16);
  return torch::from_blob(cells.data(), {2, 2, 2, 2})
      .contiguous(MemoryFormat::ChannelsLast);
}

inline Tensor patches() {
  std::vector<float> cells(16);
  return nn::functional::unfold(torch::from_blob(cells.data(), {1, 1, 4, 4}),
                                nn::functional::UnfoldFuncOptions(2));
}

inline void tallies(nn::Linear net, optim::SGD &sgd, const Tensor &x) {
  Tensor misses = torch::zeros({}), rounded = torch::zeros({});
  for (int step = 0; step < 9; ++step) {
    sgd.zero_grad();
    const Tensor errors = l1_loss(net(x), x, at::Reduction::None);
    errors.sum().backward();
    sgd.step();
    misses += errors.count_nonzero();
    rounded += errors.to(kInt32).sum();
  }
}

inline Tensor encodes(const Tensor &x) {
  nn::TransformerEncoderLayer net(4, 2);
  load(net, "net.pt");
  const NoGradGuard guard;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [torch-mode-missing-eval]
  return net(x);
}

inline Tensor encodes_without_dropout(const Tensor &x) {
  nn::TransformerEncoderLayerOptions options(4, 2);
  options.dropout(0);
  nn::TransformerEncoderLayer net(options);
  load(net, "net.pt");
  const NoGradGuard guard;
  return net(x);
}

inline Tensor normalizes_by_the_batch(const Tensor &x) {
  nn::Sequential net(
      nn::BatchNorm1d(nn::BatchNorm1dOptions(4).track_running_stats(false)));
  load(net, "net.pt");
  const NoGradGuard guard;
  return net->forward(x);
}
} // namespace operations
