#include "backends.h"

#include <ATen/Functions.h>

// LibTorch's CMake package defines these for the backends that it was built
// with.
#if defined(USE_C10D_GLOO) && __has_include(<gloo/context.h>)

#include "meeting.h"

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>

#if defined(USE_C10D_NCCL) && __has_include(<nccl.h>) &&                       \
    __has_include(<cublas_v2.h>) && __has_include(<cusparse.h>) &&             \
    __has_include(<cusolverDn.h>)
#define NNTIDY_HAS_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

namespace nntidy::detail {
namespace {

using StorePtr = c10::intrusive_ptr<c10d::Store>;
using BackendPtr = c10::intrusive_ptr<c10d::Backend>;

/// Without the stack trace that c10d's errors have.
std::string first_line_of(const std::exception &error) {
  const std::string text = error.what();
  return text.substr(0, text.find('\n'));
}

BackendPtr open_gloo(const StorePtr &store, const Launch &launch,
                     std::chrono::seconds timeout) {
  using Gloo = c10d::ProcessGroupGloo;
  auto options = Gloo::Options::create(timeout);
  if (launch.interface) {
    std::istringstream names(*launch.interface);
    for (std::string name; std::getline(names, name, ',');)
      options->devices.push_back(Gloo::createDeviceForInterface(name));
  } else {
    options->devices.push_back(launch.one_machine
                                   ? Gloo::createDeviceForHostname("127.0.0.1")
                                   : Gloo::createDefaultDevice());
  }
  return c10::make_intrusive<Gloo>(
      c10::make_intrusive<c10d::PrefixStore>("gloo", store), launch.rank,
      launch.size, options);
}

/// Null if there is none to use.
BackendPtr open_nccl(const StorePtr &store, const Launch &launch,
                     std::chrono::seconds timeout) {
#ifdef NNTIDY_HAS_NCCL
  // The layout of c10d's options depends on the version of nccl.h.
  if (torch::cuda::nccl::version() >> 16 ==
      (uint64_t{NCCL_MAJOR} << 16 | NCCL_MINOR)) {
    auto options = c10d::ProcessGroupNCCL::Options::create();
    options->timeout = timeout;
    return c10::make_intrusive<c10d::ProcessGroupNCCL>(
        c10::make_intrusive<c10d::PrefixStore>("nccl", store), launch.rank,
        launch.size, options);
  }
#endif
  TORCH_WARN("CUDA tensors go through the CPU and Gloo, which is slow. NCCL "
             "needs a LibTorch that has it, and on the include path CUDA's "
             "headers and the nccl.h that LibTorch was built with.");
  return {};
}

} // namespace

struct Backends::State {
  /// Turns c10d's errors into one that says what to do.
  void guarded(const std::function<void()> &work) {
    try {
      if (failure.empty())
        return work();
    } catch (const std::exception &error) {
      failure = first_line_of(error);
    }
    TORCH_CHECK(false, "Rank ", launch.rank, " of ", launch.size,
                " has lost another rank, which has ended or has not come "
                "within ",
                timeout.count(),
                " s. See that rank's output, and start all of them again: fit "
                "goes on from its checkpoint. c10d says: ",
                failure);
  }

  template <typename Call> Wait start(const at::Tensor &tensor, Call call) {
    if (tensor.is_cuda() && !nccl)
      nccl = open_nccl(store, launch, timeout);
    const BackendPtr fast = tensor.is_cuda() ? *nccl : BackendPtr();
    std::vector sent{fast ? tensor : tensor.cpu()};
    c10::intrusive_ptr<c10d::Work> work;
    guarded([&] { work = call(fast ? *fast : *gloo, sent); });
    return [=, this] {
      guarded([&] { work->wait(); });
      if (!sent[0].is_same(tensor))
        tensor.copy_(sent[0]);
    };
  }

  Launch launch;
  std::chrono::seconds timeout;
  StorePtr store = {};
  BackendPtr gloo = {};
  /// Opened for the first CUDA tensor.
  std::optional<BackendPtr> nccl = {};
  /// After one, the ranks are out of step for good.
  std::string failure = {};
};

Backends::Backends(const Launch &launch, std::chrono::seconds timeout)
    : state_(std::make_unique<State>(State{launch, timeout})) {
  try {
    state_->store = meet(launch, timeout);
    state_->gloo = open_gloo(state_->store, launch, timeout);
  } catch (const std::exception &error) {
    TORCH_CHECK(false, "Rank ", launch.rank, " of ", launch.size,
                " cannot meet the others at ", launch.host, ":", launch.port,
                ". ", first_line_of(error));
  }
}

Backends::~Backends() {
  if (state_->nccl && *state_->nccl && state_->failure.empty() &&
      std::uncaught_exceptions() == 0)
    (*state_->nccl)->shutdown();
}

Backends::Wait Backends::sum(const at::Tensor &tensor) {
  return state_->start(tensor.is_complex() ? at::view_as_real(tensor) : tensor,
                       [](c10d::Backend &backend, auto &sent) {
                         return backend.allreduce(sent);
                       });
}

Backends::Wait Backends::copy_first(const at::Tensor &tensor) {
  // As bytes, since neither backend knows every dtype.
  return state_->start(tensor.view(-1).view(at::kByte),
                       [](c10d::Backend &backend, auto &sent) {
                         return backend.broadcast(sent);
                       });
}

} // namespace nntidy::detail

#else

namespace nntidy::detail {

struct Backends::State {};

Backends::Backends(const Launch &launch, std::chrono::seconds) {
  TORCH_CHECK(
      false, "WORLD_SIZE is ", launch.size,
      ", and this program can only run alone. Several processes need a "
      "LibTorch with Gloo, and the runtime as CMake's nntidy::runtime.");
}

Backends::~Backends() = default;
// No object exists to call these on.
Backends::Wait Backends::sum(const at::Tensor &) { return {}; }
Backends::Wait Backends::copy_first(const at::Tensor &) { return {}; }

} // namespace nntidy::detail

#endif
