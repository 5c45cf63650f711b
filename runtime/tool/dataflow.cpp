#include "dataflow.h"

#include <set>

Dataflow::Dataflow(const nntidy::Recording &recording)
    : recording_(recording), producers_(recording.tensors.size()) {
  for (const auto &step : recording.steps)
    for (const size_t id : step.outputs)
      producers_[id] = &step;
}

Dataflow::Ids Dataflow::after(const Ids &from) const {
  std::vector<bool> reached(producers_.size());
  for (const size_t id : from)
    reached[id] = true;
  for (const auto &step : recording_.steps)
    if (std::ranges::any_of(step.inputs,
                            [&](size_t id) -> bool { return reached[id]; }))
      for (const size_t id : step.outputs)
        reached[id] = true;
  Ids found;
  for (size_t id = 0; id < reached.size(); ++id)
    if (reached[id])
      found.push_back(id);
  return found;
}

Dataflow::Ids Dataflow::before(const Ids &from,
                               const std::function<bool(size_t)> &stops) const {
  std::set<size_t> reached;
  for (Ids open = from; !open.empty();) {
    const size_t id = open.back();
    open.pop_back();
    if (reached.insert(id).second && producers_[id] && !stops(id))
      open.insert(open.end(), producers_[id]->inputs.begin(),
                  producers_[id]->inputs.end());
  }
  return {reached.rbegin(), reached.rend()};
}

std::string Dataflow::op_of(size_t id) const {
  return producers_[id] ? producers_[id]->op : "";
}

std::vector<std::string> Dataflow::ops_between(size_t from, size_t to) const {
  const Ids earlier = before({to}, [&](size_t id) { return id <= from; });
  std::vector<std::string> ops;
  const nntidy::Recording::Step *last = nullptr;
  for (const size_t id : after({from}))
    if (id != from && std::ranges::count(earlier, id) &&
        std::exchange(last, producers_[id]) != producers_[id])
      ops.push_back(op_of(id));
  return ops;
}
