#include "run_files.h"
#include "../files/destination.h"
#include "../files/explaining.h"
#include "../parallel/replicas.h"
#include "history.h"

#include <charconv>
#include <iomanip>

namespace nntidy::detail {
namespace {

/// `run.step-000120.pt` for `run.pt`.
std::filesystem::path numbered_path(std::filesystem::path path, int64_t step) {
  return path.replace_extension(c10::str(".step-", std::setfill('0'),
                                         std::setw(6), step,
                                         path.extension().string()));
}

/// The steps for which such a file exists.
std::set<int64_t> kept_steps(const std::filesystem::path &path) {
  const size_t digits_at = path.stem().string().size() + std::strlen(".step-");
  std::set<int64_t> steps;
  for (const auto &file :
       std::filesystem::directory_iterator(absolute(path).parent_path())) {
    const std::string name = file.path().filename();
    int64_t step = 0;
    if (name.size() > digits_at &&
        std::from_chars(&name[digits_at], name.data() + name.size(), step).ec ==
            std::errc() &&
        numbered_path(path, step).filename() == name)
      steps.insert(step);
  }
  return steps;
}

void keep_latest(const std::filesystem::path &path, int64_t step,
                 int64_t count) {
  // A copy and not a link, or copying an older one over `path` would spoil it.
  write_value(read_value(path), numbered_path(path, step));
  // Later steps are of a run that was set back, and are replaced in their turn.
  std::set<int64_t> steps = kept_steps(path);
  steps.erase(steps.upper_bound(step), steps.end());
  for (; std::ssize(steps) > count; steps.erase(steps.begin()))
    std::filesystem::remove(numbered_path(path, *steps.begin()));
}

} // namespace

RunFiles::RunFiles(ModuleRef model, const FitOptions &options,
                   ProcessGroup *group)
    : run(options.extra), options_(options), group_(group) {
  // Fingerprints read every frozen weight, so only a file that is written takes
  // them.
  const auto add_model = [&](Checkpoint &file,
                             const std::filesystem::path &path) {
    if (options.trained_only && !path.empty())
      file.add("model", model, trained_only);
    else
      file.add("model", model);
  };
  add_model(run, options.checkpoint);
  add_model(best_, options.best);
}

bool RunFiles::resume() {
  const std::filesystem::path &path = options_.checkpoint;
  if (path.empty())
    return false;
  const auto exists = [&] { return std::filesystem::exists(path); };
  if (!(group_ ? group_->on_rank_zero(exists).as_bool() : exists()))
    return false;
  if (group_)
    run.load(path, *group_);
  else
    run.load(path);
  return true;
}

void RunFiles::check_writable() const {
  on_first_rank(group_, [&] {
    for (const std::filesystem::path &path :
         {options_.checkpoint, options_.best})
      if (!path.empty())
        explaining("write", path, [&] { destination_of(path); });
  });
}

void RunFiles::save(int64_t step) const {
  if (options_.checkpoint.empty())
    return;
  if (group_)
    run.save(options_.checkpoint, *group_);
  else
    run.save(options_.checkpoint);
  keep(step);
}

void RunFiles::keep(int64_t step) const {
  if (options_.keep_checkpoints == 0 || step == 0)
    return;
  const std::filesystem::path &path = options_.checkpoint;
  on_first_rank(group_, [&] {
    explaining("write", numbered_path(path, step),
               [&] { keep_latest(path, step, options_.keep_checkpoints); });
  });
}

void RunFiles::save_best(const Epoch &epoch) {
  if (options_.best.empty())
    return;
  best_.metadata = run.metadata;
  for (const auto &score : judged_scores(epoch))
    best_.metadata[score.key()] = score.value();
  best_.metadata["epoch"] = epoch.index;
  best_.metadata.try_emplace("step", epoch.step);
  on_first_rank(group_, [&] {
    const WeightAverage::Applied averaged(options_.average);
    best_.save(options_.best);
  });
}

} // namespace nntidy::detail
