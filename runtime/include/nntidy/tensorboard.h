// Scalars for TensorBoard.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

namespace nntidy {

/// Writes a new event file into a folder, which `tensorboard --logdir` reads.
///
///     nntidy::SummaryWriter writer("runs/first");
///     writer.add_scalar("train/loss", loss, step);
///
/// Each value is in the file when the call returns.
class SummaryWriter {
public:
  /// With `purge_step`, TensorBoard drops what earlier files in the folder have
  /// from that step on, as a resumed run needs.
  explicit SummaryWriter(const std::filesystem::path &folder,
                         std::optional<int64_t> purge_step = {});

  /// The step has no default, since all points would then share one.
  void add_scalar(const std::string &tag, double value, int64_t step);

private:
  void add_event(int64_t step, const std::string &payload);

  std::filesystem::path path_;
  std::ofstream file_;
};

} // namespace nntidy
