#include "facts/optimizers/Flow.h"

#include "llvm/ADT/Sequence.h"

namespace clang::nntidy::facts {

static bool isMarker(const Event &Node) {
  return Node.Kind == EventKind::None || Node.Kind == EventKind::NextPass ||
         Node.Kind == EventKind::Assume;
}

bool Flow::hasEvents() const { return !llvm::all_of(Nodes, isMarker); }

llvm::DenseSet<NodeId> Flow::after(NodeId Start) const {
  llvm::DenseSet<NodeId> Seen;
  for (SmallVector<NodeId> Pending{Start}; !Pending.empty();)
    for (const NodeId Next : Nodes[Pending.pop_back_val()].Next)
      if (Seen.insert(Next).second)
        Pending.push_back(Next);
  return Seen;
}

void Flow::condense() {
  const auto PassesOn = [&](NodeId Id) {
    return Id > Exit && Nodes[Id].Kind == EventKind::None &&
           Nodes[Id].Next.size() == 1 && Nodes[Id].Next.front() != Id;
  };
  const auto Shorten = [&](Event &Node) {
    for (NodeId &To : Node.Next) {
      SmallVector<NodeId, 8> Skipped;
      for (; PassesOn(To) && Skipped.size() < Nodes.size();
           To = Nodes[To].Next.front())
        Skipped.push_back(To);
      for (const NodeId Id : Skipped)
        Nodes[Id].Next.front() = To;
    }
    llvm::sort(Node.Next);
    Node.Next.erase(llvm::unique(Node.Next), Node.Next.end());
  };
  // A branch with no event in it collapses once its arms have. Blocks are
  // numbered from the exit, so one sweep gets most and a second the rest.
  for (int Sweep = 0; Sweep < 2; ++Sweep)
    for (Event &Node : Nodes) {
      Shorten(Node);
      if (Node.Next.size() != 2)
        continue;
      Event &Then = Nodes[Node.Next.front()], &Else = Nodes[Node.Next.back()];
      if (Then.Kind != EventKind::Assume || Else.Kind != EventKind::Assume ||
          Then.Target != Else.Target || Then.Value != Else.Value ||
          Then.Equal == Else.Equal)
        continue;
      Shorten(Then);
      Shorten(Else);
      if (Then.Next == Else.Next)
        Node.Next = Then.Next;
    }

  llvm::DenseMap<NodeId, NodeId> Renamed{{Entry, Entry}, {Exit, Exit}};
  std::vector<Event> Kept{std::move(Nodes[Entry]), std::move(Nodes[Exit])};
  for (NodeId Id = 0; Id < Kept.size(); ++Id)
    for (const size_t Edge : llvm::seq(Kept[Id].Next.size())) {
      const NodeId Old = Kept[Id].Next[Edge];
      const auto [New, IsNew] = Renamed.try_emplace(Old, Kept.size());
      Kept[Id].Next[Edge] = New->second;
      if (IsNew)
        Kept.push_back(std::move(Nodes[Old]));
    }
  Nodes = std::move(Kept);
}

} // namespace clang::nntidy::facts
