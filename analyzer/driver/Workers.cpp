#include "driver/Workers.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <cstring>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clang::nntidy::driver {

using Clock = std::chrono::steady_clock;

namespace {

struct Worker {
  size_t Task;
  pid_t Process;
  int Pipe;
  Clock::time_point Deadline;
  std::string Output;
};

} // namespace

/// Page faults are a fifth of a short parse. This sets addresses aside for the
/// heap, which cost nothing until they are used, and asks for 2 MB pages there.
static void useHugePages() {
  constexpr size_t Size = size_t{1} << 30;
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  if (void *Heap = std::aligned_alloc(size_t{2} << 20, Size)) {
    ::madvise(Heap, Size, MADV_HUGEPAGE);
    std::free(Heap);
  }
}

[[noreturn]] static void serve(int Pipe, pid_t Parent,
                               llvm::function_ref<std::string()> Work) {
  // A worker that outlived a killed run would keep the cache's locks.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != Parent)
    ::_exit(1);
  const rlimit NoCore{0, 0};
  ::setrlimit(RLIMIT_CORE, &NoCore);
  useHugePages();
  llvm::raw_fd_ostream(Pipe, /*shouldClose=*/true) << Work();
  ::_exit(0);
}

static TaskResult reap(Worker &Ended, std::chrono::seconds Timeout,
                       bool TimedOut) {
  if (TimedOut)
    ::kill(Ended.Process, SIGKILL);
  ::close(Ended.Pipe);
  int Status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, Ended.Process, &Status, 0);
  if (TimedOut)
    return {"",
            "the analysis did not end within " +
                std::to_string(Timeout.count()) + " s (see --timeout)",
            true};
  if (WIFSIGNALED(Status))
    return {"", std::string("the analysis crashed: ") +
                    ::strsignal(WTERMSIG(Status))};
  if (WEXITSTATUS(Status) != 0)
    return {"", "the analysis crashed with exit code " +
                    std::to_string(WEXITSTATUS(Status))};
  return {std::move(Ended.Output), ""};
}

/// Reads what has arrived, and returns whether the worker has closed its end.
static bool drain(Worker &From) {
  std::array<char, 1 << 16> Block;
  const ssize_t Size = llvm::sys::RetryAfterSignal(-1, ::read, From.Pipe,
                                                   Block.data(), Block.size());
  if (Size > 0)
    From.Output.append(Block.data(), Size);
  return Size <= 0;
}

void runInWorkers(size_t Count, unsigned Parallel,
                  llvm::function_ref<std::chrono::seconds(size_t)> Timeout,
                  llvm::function_ref<std::string(size_t)> Work,
                  llvm::function_ref<void(size_t, TaskResult)> Finished) {
  std::vector<Worker> Running;
  const pid_t Self = ::getpid();
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    while (Next < Count && Running.size() < Parallel) {
      std::array<int, 2> Ends{-1, -1};
      const pid_t Child = ::pipe(Ends.data()) == 0 ? ::fork() : -1;
      if (Child == 0)
        serve(Ends[1], Self, [&] { return Work(Next); });
      const std::string Reason = llvm::sys::StrError();
      ::close(Ends[1]);
      if (Child > 0) {
        Running.push_back(
            {Next, Child, Ends[0], Clock::now() + Timeout(Next), ""});
        ++Next;
        continue;
      }
      ::close(Ends[0]);
      // The end of a running worker may free what is lacking.
      if (!Running.empty())
        break;
      Finished(Next++, {"", "cannot start a worker: " + Reason});
    }

    std::vector<pollfd> Pipes;
    Pipes.reserve(Running.size());
    for (const Worker &Each : Running)
      Pipes.push_back({Each.Pipe, POLLIN, 0});
    ::poll(Pipes.data(), Pipes.size(), Pipes.empty() ? 0 : 200);
    for (size_t I = Running.size(); I-- > 0;) {
      const bool Ready = Pipes[I].revents != 0;
      if (Ready ? !drain(Running[I]) : Clock::now() < Running[I].Deadline)
        continue;
      Finished(Running[I].Task,
               reap(Running[I], Timeout(Running[I].Task), /*TimedOut=*/!Ready));
      Running.erase(Running.begin() + static_cast<ptrdiff_t>(I));
    }
  }
}

} // namespace clang::nntidy::driver
