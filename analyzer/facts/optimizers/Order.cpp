// Lays the events out along the paths that the engine takes.
#include "facts/optimizers/Order.h"

namespace clang::nntidy::facts {

Order::Order(Interpreter &Engine, const Forwards &Runs, const Scalers &Factors,
             const llvm::DenseSet<SourceKey> &TooLarge, bool HasBuffers)
    : Domain(Engine), Runs(Runs), Factors(Factors), TooLarge(TooLarge),
      HasBuffers(HasBuffers),
      Last(
          Engine.paths(), [this](NodeId A, NodeId B) { return join(A, B); },
          Flow::Entry) {
  Top = append({});
}

NodeId Order::append(Event New) {
  const bool IsMarker = New.Kind == EventKind::None ||
                        New.Kind == EventKind::Assume ||
                        New.Kind == EventKind::NextIteration;
  if (StepClears && !IsMarker) {
    *StepClears |= New.Kind == EventKind::ClearOptimizer ||
                   (New.May.Clear && New.Through == Route::Direct);
    return *Last;
  }
  if (*Last == Nowhere || !Engine.isReachable())
    return Nowhere;
  Count += !IsMarker;
  New.Via = Engine.via();
  New.Loop = Engine.loop();
  New.FirstLater = Memory.objectCount();
  New.Tests = State.Tests.here();
  const NodeId Added = Events.Nodes.size();
  Events.Nodes.push_back(std::move(New));
  Events.link(*Last, Added);
  Last.set(Added);
  return Added;
}

NodeId Order::join(NodeId A, NodeId B) {
  if (A == B || A == Nowhere || B == Nowhere)
    return A == Nowhere ? B : A;
  // Nothing happened on either side of a branch.
  if (const Event &Then = Events.Nodes[A], &Else = Events.Nodes[B];
      Then.Kind == EventKind::Assume && Else.Kind == EventKind::Assume &&
      Then.Previous == Else.Previous &&
      Then.Test == Engine.terms().negation(Else.Test))
    return Then.Previous.front();
  const NodeId Joined = Events.Nodes.size();
  Events.Nodes.emplace_back();
  Events.link(A, Joined);
  Events.link(B, Joined);
  return Joined;
}

void Order::assumed(TermId Test) {
  append({.Kind = EventKind::Assume, .Test = Test});
}

void Order::beginIteration() { Heads.emplace_back(append({}), std::nullopt); }

/// A loop is taken to run at least once, unless its test is itself an event.
void Order::beginBody() {
  auto &[Head, End] = Heads.back();
  if (Head != Nowhere &&
      llvm::any_of(llvm::drop_begin(Events.Nodes, Head), [](const Event &Node) {
        return Node.Site.isValid() && Node.Kind != EventKind::NextIteration;
      }))
    End = append({});
}

void Order::endIteration() {
  const auto [Head, End] = Heads.pop_back_val();
  const Interpreter::Iteration &Loop = *Engine.iteration();
  if (const NodeId Back =
          append({EventKind::NextIteration, Loop.Site->getBeginLoc()});
      Back != Nowhere && Head != Nowhere)
    Events.link(Back, Head);
  if (Loop.IsEndless || End)
    Last.set(Loop.IsEndless ? Nowhere : *End);
}

void Order::labelled(const LabelDecl *Label) { Labels[Label] = append({}); }

void Order::jumpTo(NodeId Earlier) {
  if (*Last != Nowhere && Earlier != Nowhere)
    Events.link(*Last, Earlier);
  Events.Jumps = true;
}

void Order::jumpedBack(const LabelDecl *Label) {
  if (const auto Found = Labels.find(Label); Found != Labels.end())
    jumpTo(Found->second);
  Last.set(Nowhere);
}

void Order::finish(const Ids &) {
  if (Engine.isReachable() && *Last != Nowhere)
    Events.link(*Last, Flow::Exit);
  for (const ObjectId Id : Memory.objects())
    if (const Object &Each = Memory.object(Id); Each.Function && Each.Class)
      Events.SharesOptimizer |= mayTrain(Each.Function);
  IsComplete = true;
}

void Order::dump(raw_ostream &Out) {
  static constexpr StringRef Names[] = {
      "",           "backward",  "zero_grad",
      "zero_grad",  "step",      "scheduler step",
      "clipping",   "unscaling", "construction",
      "unseen code"};
  const auto IsEvent = [&](NodeId Id) {
    return Events.Nodes[Id].Kind != EventKind::None &&
           Events.Nodes[Id].Kind <= EventKind::Unseen;
  };
  for (const NodeId Id : IsEvent(*Last)
                             ? SmallVector<NodeId, 2>{*Last}
                             : Events.nearest(*Last, Flow::Backwards, IsEvent))
    Out << "  after the " << Names[static_cast<int>(Events.Nodes[Id].Kind)]
        << " on line "
        << Code.context().getSourceManager().getExpansionLineNumber(
               Events.Nodes[Id].Site)
        << '\n';
}

} // namespace clang::nntidy::facts
