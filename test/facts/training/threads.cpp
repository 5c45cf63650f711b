// Guards do not cross threads: each function is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <future>
#include <iostream>
#include <thread>
#include <torch/torch.h>

namespace threads {
using namespace torch;

void guard_in_parent(nn::Linear model, Tensor x) {
  model->eval();
  NoGradGuard no_grad;
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
  std::thread worker([&] { std::cout << model(x); });
  worker.join();
  model->train();
}

// CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
void serve(nn::Linear model, Tensor x) { std::cout << model(x); }
void named_function(nn::Linear model, Tensor x) {
  model->eval();
  InferenceMode inference;
  std::async(std::launch::async, serve, model, x).get();
}

struct Server {
  nn::Linear model{2, 2};
  std::vector<std::thread> pool;
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
  void answer(Tensor x) { std::cout << model(x); }
  void start(Tensor x) {
    model->eval();
    NoGradGuard no_grad;
    pool.emplace_back(&Server::answer, this, x);
  }
};

void guard_in_worker(nn::Linear model, Tensor x) {
  model->eval();
  std::jthread worker([&] {
    NoGradGuard no_grad;
    std::cout << model(x);
  });
}

void parent_keeps_its_guard(nn::Linear model, Tensor x) {
  model->eval();
  NoGradGuard no_grad;
  std::thread([] {}).join();
  std::cout << model(x);
  std::async(std::launch::deferred, [&] { std::cout << model(x); }).get();
}

void worker_trains(nn::Linear model, Tensor x) {
  NoGradGuard no_grad;
  std::async([&] { model(x).sum().backward(); }).get();
}

void mode_set_meanwhile(Tensor x, std::future<void> ready) {
  nn::Sequential model(nn::Linear(2, 2), nn::Dropout());
  load(model, "model.pt");
  std::thread worker([&] {
    ready.wait();
    NoGradGuard no_grad;
    std::cout << model->forward(x);
  });
  model->eval();
  worker.join();
}

} // namespace threads
