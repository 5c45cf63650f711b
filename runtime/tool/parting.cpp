#include "parting.h"

#include <set>
#include <span>

namespace {

class PartingFinder {
public:
  using Ids = nntidy::Recording::Ids;
  using Verdict = LayerMatch::Verdict;

  PartingFinder(const Sides &sides, const std::vector<LayerMatch> &matches)
      : sides_(sides), matches_(matches) {}

  std::optional<Parting> run() {
    Parting parting;
    // The other's tensors that the difference was first seen in.
    Ids seen_in;
    const LayerMatch *end = matches_.data() + matches_.size();
    const LayerMatch *first = std::ranges::find(
        matches_.data(), end, Verdict::Differs, &LayerMatch::verdict);
    if (first != end) {
      parting = explain_differing(*first);
      if (!parting.input_agrees)
        seen_in = first->counterpart->operands;
    } else if (sides_.other.error) {
      first = after_last_agreeing(end);
      parting.layer = first == end ? nullptr : first;
      parting.not_reached = true;
      if (!sides_.other.steps.empty())
        seen_in = sides_.other.steps.back().inputs;
    } else if (const auto output = differing_output(sides_)) {
      parting.output = *output;
      seen_in = sides_.other.outputs;
    } else {
      return std::nullopt;
    }
    if (const auto earlier = find_earlier({matches_.data(), first}, seen_in)) {
      parting = *earlier;
      first = parting.layer;
    }
    if (const LayerMatch *next = after_last_agreeing(first);
        next != matches_.data())
      parting.last_agreeing = next - 1;
    if (!parting.input_agrees && parting.found_input && parting.last_agreeing)
      parting.ops = sides_.flow.ops_between(parting.last_agreeing->agreed[0],
                                            *parting.found_input);
    return parting;
  }

private:
  const LayerMatch *after_last_agreeing(const LayerMatch *end) const {
    while (end != matches_.data() && end[-1].verdict != Verdict::Agrees)
      --end;
    return end;
  }

  /// Where the other side may have the input of a layer that it lists.
  Ids possible_inputs(const LayerMatch &match) const {
    const auto &theirs = *match.counterpart;
    if (sides_.other.hooked)
      return theirs.inputs;
    if (theirs.inputs == theirs.operands &&
        (!sides_.reference.hooked || is_one_operation(*match.call)))
      return sides_.flow.before(theirs.operands, [&](size_t id) {
        return !sides_.reference.hooked ||
               sides_.flow.op_of(id).find("pad") == std::string::npos;
      });
    std::set<size_t> ends;
    for (const auto &call : sides_.other.layers)
      ends.insert(call.outputs.begin(), call.outputs.end());
    return sides_.flow.before(theirs.operands,
                              [&](size_t id) { return ends.contains(id); });
  }

  /// The first input must be found. A later one, such as a mask, may have
  /// another form, and counts only if `listed` has one of its shape to spare.
  void compare_inputs(Parting &parting, const Ids &among, Ids listed,
                      std::optional<size_t> output) const {
    const auto &tensors = sides_.other.tensors;
    std::vector<at::Tensor> missed;
    std::optional<size_t> start;
    const Ids &inputs = parting.layer->call->inputs;
    for (const size_t &id : inputs) {
      const at::Tensor &wanted = sides_.reference.tensors[id];
      const auto found = sides_.search.agreeing(wanted, among);
      if (&id == inputs.data()) {
        start = found;
        auto shown = found ? found : sides_.search.nearest(wanted, listed);
        if (!shown && !listed.empty())
          shown = sides_.search.nearest(wanted, among).value_or(listed[0]);
        parting.input = {wanted, shown ? tensors[*shown] : at::Tensor()};
        parting.found_input = shown;
        if (!found && wanted.defined())
          return;
      }
      if (found)
        std::erase_if(listed, [&](size_t each) {
          return sides_.search.agreeing(wanted, {each}).has_value();
        });
      else
        missed.push_back(wanted);
    }
    for (const at::Tensor &wanted : missed)
      if (const auto spare = sides_.search.nearest(wanted, listed);
          spare && *spare != start &&
          tensors[*spare].sizes() == wanted.sizes()) {
        parting.input = {wanted, tensors[*spare]};
        parting.found_input = spare;
        return;
      }
    parting.input_agrees = true;
    if (start && output && !parting.layer->has_inner_layers)
      parting.ops = sides_.flow.ops_between(*start, *output);
  }

  Parting with_output(const LayerMatch &match,
                      std::optional<size_t> output) const {
    Parting parting;
    parting.layer = &match;
    parting.output = {match.missed,
                      output ? sides_.other.tensors[*output] : at::Tensor()};
    return parting;
  }

  Parting explain_differing(const LayerMatch &match) const {
    Parting parting = with_output(match, match.instead);
    compare_inputs(parting, possible_inputs(match), match.counterpart->inputs,
                   match.instead);
    return parting;
  }

  /// A layer whose output was not found is at fault if the difference in
  /// `seen_in` comes from where that output should be.
  std::optional<Parting> find_earlier(std::span<const LayerMatch> earlier,
                                      const Ids &seen_in) const {
    std::set<size_t> agreed;
    for (const LayerMatch &match : earlier)
      agreed.insert(match.agreed.begin(), match.agreed.end());
    const Ids causes = sides_.flow.before(
        seen_in, [&](size_t id) { return agreed.contains(id); });
    const auto is_cause = [&](size_t id) {
      return std::ranges::count(causes, id) > 0;
    };
    for (const LayerMatch &match : earlier) {
      if (!match.missed.defined())
        continue;
      if (match.agreed.empty() && match.instead && is_cause(*match.instead) &&
          match.has_parameters)
        return explain_differing(match);

      // What it was given, or what its inner layers gave.
      Ids starts;
      for (const size_t id : match.call->inputs)
        if (const auto found =
                sides_.search.agreeing(sides_.reference.tensors[id], causes))
          starts.push_back(*found);
      for (const LayerMatch &inner : earlier)
        if (is_inside(inner.call->key, match.call->key))
          starts.insert(starts.end(), inner.agreed.begin(), inner.agreed.end());
      if (match.counterpart)
        starts.insert(starts.end(), match.counterpart->outputs.begin(),
                      match.counterpart->outputs.end());
      std::erase_if(starts, std::not_fn(is_cause));

      Ids ends = sides_.flow.after(starts);
      std::erase_if(ends, [&](size_t id) {
        const at::Tensor &tensor = sides_.other.tensors[id];
        return !is_cause(id) || !tensor.defined() ||
               tensor.sizes() != match.missed.sizes();
      });
      if (const auto end = sides_.search.nearest(match.missed, ends)) {
        Parting parting = with_output(match, end);
        parting.located_by_value = true;
        compare_inputs(parting,
                       sides_.flow.before({*end}, [](size_t) { return false; }),
                       {}, end);
        return parting;
      }
    }
    return std::nullopt;
  }

  const Sides &sides_;
  const std::vector<LayerMatch> &matches_;
};

} // namespace

std::optional<TensorPair> differing_output(const Sides &sides) {
  const auto &ours = sides.reference.outputs, &theirs = sides.other.outputs;
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    const at::Tensor &expected = sides.reference.tensors[ours[i]],
                     &found = sides.other.tensors[theirs[i]];
    if (expected.defined() && found.defined() &&
        (expected.sizes() != found.sizes() ||
         !sides.search.agreeing(expected, {theirs[i]})))
      return TensorPair{expected, found};
  }
  return std::nullopt;
}

std::optional<Parting> find_parting(const Sides &sides,
                                    const std::vector<LayerMatch> &matches) {
  return PartingFinder(sides, matches).run();
}
