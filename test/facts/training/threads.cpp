// Guards do not cross threads: each function is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <future>
#include <iostream>
#include <latch>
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

void takes_the_parents_state(nn::Linear model, Tensor x) {
  model->eval();
  NoGradGuard no_grad;
  at::ThreadLocalState state;
  std::thread([&] {
    at::ThreadLocalStateGuard inherited(state);
    std::cout << model(x);
  }).join();
}

void differentiates_when_awaited(nn::Linear model, Tensor x) {
  optim::SGD optimizer(model->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto later =
        std::async(std::launch::deferred, [&] { model(x).sum().backward(); });
    optimizer.zero_grad();
    later.get();
    optimizer.step();
  }
}

void detached_with_borrowed_memory() {
  std::vector<float> data(2);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-tensor-dangling-blob]
  auto x = torch::from_blob(data.data(), {2});
  std::thread([x] { std::cout << x; }).detach();
}

void joined_too_late() {
  std::vector<std::thread> pool;
  for (int i = 0; i < 2; ++i) {
    std::vector<float> data(2);
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-tensor-dangling-blob]
    auto x = torch::from_blob(data.data(), {2});
    pool.emplace_back([x] { std::cout << x; });
  }
  for (auto &worker : pool)
    worker.join();
}

void waited_for(std::latch &done) {
  std::vector<float> data(2);
  auto x = torch::from_blob(data.data(), {2});
  std::thread([x] { std::cout << x; }).join();
  std::thread([x, &done] {
    std::cout << x;
    done.count_down();
  }).detach();
  done.wait();
  std::jthread joins_itself([x] { std::cout << x; });
}

void joined_in_a_pool(std::vector<std::thread> &pool) {
  std::vector<float> data(2);
  auto x = torch::from_blob(data.data(), {2});
  pool.emplace_back([x] { std::cout << x; });
  std::for_each(pool.begin(), pool.end(), std::mem_fn(&std::thread::join));
}

void borrows_its_own_memory() {
  std::thread([] {
    std::vector<float> data(2);
    std::cout << torch::from_blob(data.data(), {2});
  }).detach();
}

} // namespace threads
