#include "facts/optimizers/Flow.h"

namespace clang::nntidy::facts {

SmallVector<NodeId, 2>
Flow::nearest(NodeId Start, Direction Way,
              llvm::function_ref<bool(NodeId)> Stops) const {
  SmallVector<NodeId, 2> Found;
  llvm::DenseSet<NodeId> Seen;
  for (std::deque<NodeId> Pending{Start}; !Pending.empty(); Pending.pop_front())
    for (const NodeId Node : Way == Forwards
                                 ? Nodes[Pending.front()].Next
                                 : Nodes[Pending.front()].Previous) {
      if (!Seen.insert(Node).second)
        continue;
      if (Stops(Node))
        Found.push_back(Node);
      else
        Pending.push_back(Node);
    }
  return Found;
}

} // namespace clang::nntidy::facts
