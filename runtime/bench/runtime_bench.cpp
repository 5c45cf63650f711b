// The C++ side of `tools/dev bench`. Prints the seconds of one piece of work,
// and a number by which to tell that it was done.
#include <nntidy/nntidy.h>

#include <cstdio>
#include <thread>

namespace {

namespace nn = torch::nn;
namespace optim = torch::optim;

constexpr int64_t epochs = 3, batch_rows = 64;

struct Rows : torch::data::Dataset<Rows> {
  Rows(torch::Tensor x, torch::Tensor y) : x(std::move(x)), y(std::move(y)) {}
  torch::data::Example<> get(size_t index) override {
    return {x[index], y[index]};
  }
  std::optional<size_t> size() const override { return x.size(0); }

  torch::Tensor x, y;
};

/// Stands for a disk or a network.
struct Waiting {
  int64_t size() const { return data.size(); }
  auto gather(const torch::Tensor &indices) const {
    if (wait.count() > 0)
      std::this_thread::sleep_for(wait);
    return data.gather(indices);
  }

  nntidy::TensorDataset<2> data;
  std::chrono::microseconds wait;
};

/// The model and the data of docs/examples/mlp.cpp. Each way to train it
/// returns its last epoch's loss.
struct Workload {
  explicit Workload(int64_t rows)
      : y(torch::randint(0, 10, {rows}, torch::kLong)),
        x(torch::randn({10, 784}).index({y}) +
          0.5 * torch::randn({rows, 784})) {}

  double with_fit() {
    nntidy::DataLoader loader(Waiting{nntidy::TensorDataset(x, y), wait},
                              {.batch_size = batch_rows,
                               .shuffle = true,
                               .workers = workers,
                               .group = group});
    nntidy::FusedAdamW optimizer(net->parameters(), options);
    nntidy::exempt_from_decay(optimizer);
    nntidy::OneCycleLR scheduler(optimizer, options.lr(),
                                 epochs * loader.size());
    const auto step = [&](torch::Tensor a, torch::Tensor b) {
      return nntidy::cross_entropy(net->forward(a), b);
    };
    return nntidy::fit(net, optimizer, loader, step,
                       {.epochs = epochs,
                        .scheduler = &scheduler,
                        .clip_norm = 1,
                        .progress = false})
        .epochs.back()
        .train["loss"];
  }

  /// LibTorch has no OneCycleLR and its groups lose options, so it borrows
  /// those two.
  double with_stock() {
    const auto loader = torch::data::make_data_loader(
        Rows(x, y).map(torch::data::transforms::Stack<>()), batch_rows);
    const auto parameters = net->parameters();
    optim::AdamW optimizer(parameters, options);
    nntidy::exempt_from_decay(optimizer);
    nntidy::OneCycleLR scheduler(optimizer, options.lr(),
                                 epochs * ((x.size(0) - 1) / batch_rows + 1));
    double total = 0;
    for (int64_t epoch = 0; epoch < epochs; ++epoch) {
      total = 0;
      for (const auto &batch : *loader) {
        optimizer.zero_grad();
        const auto loss = nn::functional::cross_entropy(
            net->forward(batch.data), batch.target);
        loss.backward();
        nn::utils::clip_grad_norm_(parameters, 1);
        optimizer.step();
        scheduler.step();
        total += loss.item<double>() * batch.data.size(0);
      }
    }
    return total / x.size(0);
  }

  double passes_alone() {
    const auto inputs = x.split(batch_rows), labels = y.split(batch_rows);
    torch::Tensor loss;
    for (int64_t epoch = 0; epoch < epochs; ++epoch)
      for (size_t i = 0; i < inputs.size(); ++i) {
        net->zero_grad();
        loss =
            nn::functional::cross_entropy(net->forward(inputs[i]), labels[i]);
        loss.backward();
      }
    return loss.item<double>();
  }

  nn::Sequential net{nn::Linear(784, 256),
                     nn::LayerNorm(nn::LayerNormOptions({256})), nn::GELU(),
                     nn::Dropout(0.1), nn::Linear(256, 10)};
  torch::Tensor y, x;
  optim::AdamWOptions options = optim::AdamWOptions(3e-4).weight_decay(0.01);
  /// For `with_fit`.
  nntidy::ProcessGroup *group = nullptr;
  int64_t workers = 0;
  std::chrono::microseconds wait{0};
};

void report(const std::function<double()> &work) {
  const auto start = std::chrono::steady_clock::now();
  const double result = work();
  std::printf(
      "%.9f %.9f\n",
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count(),
      result);
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, double (Workload::*)()> ways{
      {"fit", &Workload::with_fit},
      {"stock", &Workload::with_stock},
      {"passes", &Workload::passes_alone}};
  const std::string way = argc == 3 || argc == 5 ? argv[1] : "";
  if (way == "read" || way == "map") {
    nntidy::StateDict state;
    report([&] {
      state = way == "map" ? nntidy::map_state_dict(argv[2])
                           : nntidy::read_state_dict(argv[2]);
      double total = 0;
      for (const auto &item : state)
        total += item->max().item<double>();
      return total;
    });
    return 0;
  }
  if (!ways.contains(way)) {
    std::fputs("Usage: nntidy-runtime-bench fit ROWS [WORKERS MICROSECONDS], "
               "stock|passes ROWS, or read|map FILE\n",
               stderr);
    return 2;
  }
  torch::set_num_threads(1);
  nntidy::ProcessGroup group;
  Workload warm_up(4 * batch_rows);
  warm_up.group = &group;
  std::invoke(ways.at(way), warm_up);
  torch::manual_seed(7);
  Workload workload(std::stoll(argv[2]));
  workload.group = &group;
  if (argc == 5) {
    workload.workers = std::stoll(argv[3]);
    workload.wait = std::chrono::microseconds(std::stoll(argv[4]));
  }
  group.barrier();
  report([&] { return std::invoke(ways.at(way), workload); });
}
