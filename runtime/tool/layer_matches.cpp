#include "layer_matches.h"

#include <deque>
#include <map>

namespace {

class LayerMatcher {
public:
  using Call = nntidy::Recording::Call;
  using Ids = nntidy::Recording::Ids;
  using Verdict = LayerMatch::Verdict;

  explicit LayerMatcher(const Sides &sides) : sides_(sides) {
    for (const Call &call : sides.other.layers)
      waiting_[call.key].push_back(&call);
    for (const Call &call : sides.reference.layers)
      ++calls_[call.key].total;
  }

  LayerMatch match(const Call &call) {
    LayerMatch match;
    match.call = &call;
    Count &count = calls_[call.key];
    match.number = count.total > 1 ? ++count.seen : 0;
    const auto below = calls_.lower_bound(call.key + '.');
    match.has_inner_layers =
        below != calls_.end() && is_inside(below->first, call.key);

    auto &waiting = waiting_[call.key];
    if (!waiting.empty()) {
      match.counterpart = waiting.front();
      waiting.pop_front();
    }
    if (sides_.other.hooked && match.counterpart) {
      compare_by_position(match);
      return match;
    }
    search_by_value(match);
    // A layer that uses a weight twice seems to be called twice.
    while (!match.agreed.empty() && !waiting.empty() &&
           !waiting.front()->outputs.empty() &&
           waiting.front()->outputs[0] <= match.agreed[0])
      waiting.pop_front();
    return match;
  }

private:
  struct Count {
    size_t total = 0, seen = 0;
  };

  void compare_by_position(LayerMatch &match) const {
    const Ids &ours = match.call->outputs, &theirs = match.counterpart->outputs;
    for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
      const at::Tensor &wanted = sides_.reference.tensors[ours[i]];
      if (!wanted.defined() || !sides_.other.tensors[theirs[i]].defined())
        continue;
      if (!sides_.search.agreeing(wanted, {theirs[i]})) {
        match.verdict = Verdict::Differs;
        match.missed = wanted;
        match.instead = theirs[i];
        return;
      }
      match.verdict = Verdict::Agrees;
      match.agreed.push_back(theirs[i]);
    }
  }

  void search_by_value(LayerMatch &match) const {
    const Call &call = *match.call;
    Ids weights;
    for (const auto &weight : sides_.other.weights)
      if (is_inside(weight.key, call.key)) {
        weights.push_back(weight.tensor);
        match.has_parameters |= weight.is_parameter;
      }
    // What a layer only hands on, as dropout may, owes nothing to its weights.
    Ids outputs = call.outputs;
    std::erase_if(outputs, [&](size_t id) {
      return std::ranges::count(call.inputs, id);
    });
    if (outputs.empty()) {
      outputs = call.outputs;
      weights.clear();
    }
    const Ids among =
        weights.empty() ? sides_.everything : sides_.flow.after(weights);
    for (const size_t id : outputs) {
      const at::Tensor &wanted = sides_.reference.tensors[id];
      if (const auto found = sides_.search.agreeing(wanted, among)) {
        match.verdict = Verdict::Agrees;
        match.agreed.push_back(*found);
      } else if (wanted.defined()) {
        match.missed = wanted;
        break;
      }
    }
    if (!match.missed.defined() || !match.counterpart || match.has_inner_layers)
      return;
    const Ids &theirs = match.counterpart->outputs;
    if (is_one_operation(call))
      match.instead = sides_.search.nearest(match.missed, theirs);
    if (!match.instead)
      match.instead = sides_.search.nearest(match.missed,
                                            possible_ends(*match.counterpart));
    if (match.agreed.empty() && match.has_parameters &&
        (match.instead || theirs.empty()))
      match.verdict = Verdict::Differs;
    if (!match.instead && !theirs.empty())
      match.instead = theirs[0];
  }

  /// Its outputs, and what is made of them before the next layer.
  Ids possible_ends(const Call &call) const {
    Ids ends = sides_.flow.after(call.outputs);
    for (const Call &next : sides_.other.layers) {
      if (ends.empty() || next.outputs.empty() || next.outputs[0] <= ends[0] ||
          is_inside(next.key, call.key))
        continue;
      const auto given = std::ranges::find_first_of(ends, next.operands);
      ends.erase(given == ends.end()
                     ? std::ranges::lower_bound(ends, next.outputs[0])
                     : given + 1,
                 ends.end());
    }
    return ends;
  }

  const Sides &sides_;
  /// The other's calls that have not been given to one of the reference's.
  std::map<std::string, std::deque<const Call *>> waiting_;
  std::map<std::string, Count> calls_;
};

} // namespace

bool is_one_operation(const nntidy::Recording::Call &call) {
  const std::array files{"linear", "sparse",        "conv",
                         "rnn",    "normalization", "batchnorm"};
  return std::ranges::any_of(files, [&](const char *file) {
    return is_inside(call.type, c10::str("torch.nn.modules.", file));
  });
}

std::vector<LayerMatch> match_layers(const Sides &sides) {
  LayerMatcher matcher(sides);
  std::vector<LayerMatch> matches;
  for (const auto &call : sides.reference.layers)
    if (!call.outputs.empty())
      matches.push_back(matcher.match(call));
  return matches;
}
