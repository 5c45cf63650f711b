// Puts the comparison of two recordings into words.
#include "diff_recordings.h"
#include "parting.h"
#include "printable.h"

#include <iostream>
#include <set>

namespace {

using nntidy::Recording;

Recording recording_in(const Operand &operand) {
  try {
    return Recording::from_value(operand.value);
  } catch (const c10::Error &error) {
    C10_THROW_ERROR(Error, c10::str("Cannot read the recording '", operand.path,
                                    "': ", error.msg()));
  }
}

/// A float32 result of bfloat16 layers has their errors.
at::ScalarType coarsest_dtype(const Recording &first, const Recording &second) {
  at::ScalarType coarsest = at::kDouble;
  const auto note = [&](const Recording &recording, const Recording::Ids &ids) {
    for (const size_t id : ids)
      if (const at::Tensor &tensor = recording.tensors[id];
          tensor.defined() && is_inexact(tensor) &&
          Tolerance::of_rounding(tensor.scalar_type()).rtol >
              Tolerance::of_rounding(coarsest).rtol)
        coarsest = tensor.scalar_type();
  };
  for (const Recording *recording : {&first, &second}) {
    note(*recording, recording->outputs);
    for (const Recording::Call &call : recording->layers)
      note(*recording, call.outputs);
  }
  return coarsest;
}

std::string name_of(const LayerMatch &match) {
  return match.number ? c10::str(match.call->key, " (call ", match.number, ")")
                      : match.call->key;
}

std::string first_few(const std::vector<std::string> &words, size_t most) {
  if (words.size() <= most)
    return c10::Join(", ", words);
  return c10::str(c10::Join(", ", c10::ArrayRef(words.data(), most)), " and ",
                  words.size() - most, " more");
}

int64_t count_nans(const at::Tensor &tensor) {
  return tensor.defined() ? tensor.isnan().sum().item<int64_t>() : 0;
}

class RecordingReport {
public:
  RecordingReport(const Sides &sides, std::string reference, std::string other)
      : sides_(sides), reference_(std::move(reference)),
        other_(std::move(other)), matches_(match_layers(sides)),
        parting_(find_parting(sides, matches_)) {}

  int print() const {
    if (parting_)
      print_parting(*parting_);
    print_error(sides_.reference, reference_);
    print_error(sides_.other, other_);
    print_summary();
    if (parting_ || sides_.reference.error)
      return 1;
    TORCH_CHECK(outputs_compared() > 0 ||
                    (!matches_.empty() && agrees(matches_.back())),
                "Cannot tell whether the models agree: their last layers and "
                "their outputs could not be compared. Have both functions "
                "return the output, as a tensor or a tuple.");
    return 0;
  }

private:
  template <typename... Words> static void line(const Words &...words) {
    std::cout << printable(c10::str(words...)) << '\n';
  }

  static bool agrees(const LayerMatch &match) {
    return match.verdict == LayerMatch::Verdict::Agrees;
  }

  size_t outputs_compared() const {
    const Recording &ours = sides_.reference, &theirs = sides_.other;
    size_t count = 0;
    for (size_t i = 0; i < std::min(ours.outputs.size(), theirs.outputs.size());
         ++i)
      count += ours.tensors[ours.outputs[i]].defined() &&
               theirs.tensors[theirs.outputs[i]].defined();
    return count;
  }

  std::string difference(const TensorPair &pair) const {
    const auto &[expected, found] = pair;
    if (!found.defined())
      return c10::str(other_, " has nothing like it");
    std::vector<std::string> parts;
    if (expected.sizes() != found.sizes())
      parts.push_back(c10::str(expected.sizes(), " in ", reference_, ", ",
                               found.sizes(), " in ", other_));
    if (expected.numel() != found.numel())
      return parts[0];
    if (const Gap gap(expected, found, sides_.tolerance); gap.beyond > 0) {
      parts.push_back(
          std::isnan(gap.largest)
              ? c10::str(gap.beyond, " of ", gap.elements, " elements")
              : c10::str(gap));
      if (is_reordered(pair))
        parts.emplace_back("the same values in another order");
    }
    if (count_nans(expected) != count_nans(found))
      parts.push_back(c10::str(count_nans(expected), " NaNs in ", reference_,
                               ", ", count_nans(found), " in ", other_));
    return c10::Join("; ", parts);
  }

  /// In a loose tolerance, any two draws of one distribution would pass.
  bool is_reordered(const TensorPair &pair) const {
    if (pair.expected.is_complex() || pair.found.is_complex())
      return false;
    const auto sorted = [](const at::Tensor &tensor) {
      return std::get<0>(tensor.to(at::kDouble).reshape(-1).sort());
    };
    return Gap(sorted(pair.expected), sorted(pair.found),
               Tolerance::of_rounding(at::kFloat))
               .beyond == 0;
  }

  void print_parting(const Parting &parting) const {
    const LayerMatch *layer = parting.layer, *last = parting.last_agreeing;
    line("First layer that differs: ",
         layer ? name_of(*layer) : "none, but the model's output does");
    line("Last layer that agrees:   ", last ? name_of(*last) : "none");
    if (parting.not_reached)
      return line("  ", other_, " ends before it.");
    if (!layer) {
      line("  The output differs: ", difference(parting.output), ".");
      return line("  The fault is in the model's own code",
                  last ? ", after " + name_of(*last) : "", ".");
    }
    if (!parting.input_agrees) {
      line("  Its input already differs: ", difference(parting.input), ".");
      if (!parting.ops.empty())
        line("  On the way to it, ", other_, " runs ",
             first_few(parting.ops, 12), ".");
      return line("  The fault is ", place_before(*layer, last), ".");
    }
    line("  Its input agrees", how_closely(parting.input), ".");
    if (parting.output.found.defined())
      line("  Its output differs: ", difference(parting.output), ".");
    else
      line("  In ", other_, " it throws.");
    if (!parting.ops.empty())
      line("  In ", other_, " it runs ", first_few(parting.ops, 12), ".");
    if (parting.located_by_value)
      line("  ", other_,
           " does not mark where it ends, so the nearest tensor was taken.");
    if (const auto earlier = start_of_drift(parting))
      return line("  Its input is near the tolerance too. At a tenth of that, "
                  "the first layer that differs is ",
                  *earlier, ".");
    line("  The fault is in this layer: ",
         layer->has_inner_layers ? "in its own code, around its inner layers."
                                 : "in its code, its options or its weights.");
  }

  /// A small error may pass in its own layer, and grow in later ones.
  std::optional<std::string> start_of_drift(const Parting &parting) const {
    const auto &[atol, rtol, scaled] = sides_.tolerance;
    const Tolerance tenth{atol / 10, rtol / 10, scaled};
    const auto &[expected, found] = parting.input;
    if (!found.defined() || !expected.defined() ||
        Gap(expected, found, tenth).beyond == 0)
      return std::nullopt;
    const Sides strict(sides_.reference, sides_.other, tenth);
    const auto matches = match_layers(strict);
    const auto earlier = find_parting(strict, matches);
    if (!earlier || !earlier->layer ||
        earlier->layer->call == parting.layer->call)
      return std::nullopt;
    return name_of(*earlier->layer);
  }

  std::string how_closely(const TensorPair &pair) const {
    const auto &[expected, found] = pair;
    if (!expected.defined() || !found.defined())
      return "";
    std::string text;
    if (const double gap = Gap(expected, found, {}).largest; gap > 0)
      text = c10::str(", to within ", gap);
    if (expected.sizes() != found.sizes())
      text += c10::str(", but is ", expected.sizes(), " in ", reference_,
                       " and ", found.sizes(), " in ", other_);
    return text;
  }

  /// Names the innermost layer that holds both.
  std::string place_before(const LayerMatch &layer,
                           const LayerMatch *last) const {
    if (!last)
      return "before this layer, or the models were given different inputs";
    std::string around;
    for (const Recording::Call &call : sides_.reference.layers)
      if (is_inside(layer.call->key, call.key) &&
          is_inside(last->call->key, call.key) &&
          call.key.size() > around.size())
        around = call.key;
    return "between these two layers" +
           (around.empty() ? "" : ", inside " + around);
  }

  static void print_error(const Recording &recording, const std::string &path) {
    if (recording.error)
      line("The forward pass of ", path, " threw: ", *recording.error);
  }

  void print_summary() const {
    std::vector<std::string> not_found;
    const LayerMatch *first_nan = nullptr;
    for (const LayerMatch &match : matches_) {
      if (parting_ && &match == parting_->layer)
        break;
      if (!agrees(match))
        not_found.push_back(name_of(match));
      else if (!first_nan && count_nans(sides_.other.tensors[match.agreed[0]]))
        first_nan = &match;
    }
    if (!not_found.empty())
      line("Not found in ", other_, ": ", first_few(not_found, 8), ".");
    if (const auto extra = only_in_other(); !extra.empty())
      line("Not a layer in ", reference_, ": ", first_few(extra, 8), ".");
    if (first_nan)
      line("Both have NaNs, first in the output of ", name_of(*first_nan), ".");
    const size_t ours = sides_.reference.outputs.size(),
                 theirs = sides_.other.outputs.size();
    if (ours != theirs && !sides_.reference.error && !sides_.other.error)
      line("Outputs of the model: ", ours, " in ", reference_, ", ", theirs,
           " in ", other_, ".");

    line(std::ranges::count_if(matches_, agrees), " of ", matches_.size(),
         " calls of layers agree. The model's output ",
         outputs_compared() == 0    ? "was not compared."
         : differing_output(sides_) ? "differs."
                                    : "agrees.");
    const Tolerance &tolerance = sides_.tolerance;
    line("Tolerance: ", tolerance.atol,
         tolerance.scaled ? " * mean |expected|" : "", " + ", tolerance.rtol,
         " * |expected|");
  }

  std::vector<std::string> only_in_other() const {
    // The reference may have thrown before it got to them.
    if (sides_.reference.error)
      return {};
    std::set<std::string> seen;
    for (const Recording::Call &call : sides_.reference.layers)
      seen.insert(call.key);
    // Python's attention uses the weights of `out_proj` without calling it.
    const auto is_a_part = [&](const std::string &key) {
      return std::ranges::any_of(matches_, [&](const LayerMatch &match) {
        return !match.has_inner_layers && is_inside(key, match.call->key);
      });
    };
    std::vector<std::string> keys;
    for (const Recording::Call &call : sides_.other.layers)
      if (seen.insert(call.key).second && !is_a_part(call.key))
        keys.push_back(call.key);
    return keys;
  }

  const Sides &sides_;
  std::string reference_, other_;
  std::vector<LayerMatch> matches_;
  std::optional<Parting> parting_;
};

} // namespace

int diff_recordings(const Operand &first, const Operand &second,
                    const std::optional<Tolerance> &tolerance) {
  const Recording a = recording_in(first), b = recording_in(second);
  // The one whose layers are known for certain leads, or else the whole one.
  const bool swapped =
      std::pair(b.hooked, !b.error) > std::pair(a.hooked, !a.error);
  const Sides sides(
      swapped ? b : a, swapped ? a : b,
      tolerance.value_or(Tolerance::of_rounding(coarsest_dtype(a, b))));
  return RecordingReport(sides, (swapped ? second : first).path,
                         (swapped ? first : second).path)
      .print();
}
