#include "facts/optimizers/UpdateFacts.h"

#include "api/Operations.h"
#include "facts/Walk.h"
#include "facts/optimizers/Attachments.h"
#include "facts/optimizers/Flows.h"
#include "llvm/ADT/Sequence.h"

namespace clang::nntidy::facts {

static bool stepsAnything(const UserCode &Code) {
  bool Found = false;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *S) {
      const std::optional<api::Call> C = Found ? std::nullopt : api::asCall(S);
      Found |= C && api::operationOf(*C) == api::Operation::StepOptimizer;
    });
  return Found;
}

/// What the optimizers and attachments that classes hold are made from. A
/// member that is made in two ways, or from anything but its fellow members, is
/// empty.
static MemberOwners findMemberOwners(const Flows &All) {
  MemberOwners Found;
  for (const auto &[Function, Events] : All.all())
    for (const Event &Node : Events->Nodes) {
      if ((Node.Kind != EventKind::MakeOptimizer &&
           Node.Kind != EventKind::MakeAttachment &&
           Node.Kind != EventKind::AddParameters) ||
          Node.Target.Path.empty() || Node.Via.isValid())
        continue;
      const bool FromMembers =
          Node.Target.From == Place::Start::This &&
          Node.Target.Path.size() == 1 &&
          llvm::all_of(Node.Related, [](const Place &Owner) {
            return Owner.From == Place::Start::This;
          });
      const auto [Entry, IsNew] =
          Found.try_emplace(Node.Target.name(), Node.Related);
      if (!FromMembers || (!IsNew && Entry->second != Node.Related))
        Entry->second.clear();
    }
  return Found;
}

static SmallVector<Place, 2> steppedIn(const Flow &Events) {
  SmallVector<Place, 2> Optimizers;
  for (const Event &Node : Events.Nodes)
    if (Node.Kind == EventKind::Step && Node.Target.isKnown() &&
        !llvm::is_contained(Optimizers, Node.Target))
      Optimizers.push_back(Node.Target);
  return Optimizers;
}

/// A helper that clears and then steps lacks gradients when it is read alone.
/// If a caller computed some for it, the clearing is the whole fault.
static void dropExplained(std::vector<UpdateFacts> &Facts) {
  llvm::DenseSet<SourceLocation> Explained;
  for (const UpdateFacts &Optimizer : Facts)
    for (const StepFacts &Each : Optimizer.Steps)
      if (Each.Has == Gradients::Cleared)
        Explained.insert(Each.Step.Site);
  for (UpdateFacts &Optimizer : Facts)
    llvm::erase_if(Optimizer.Steps, [&](const StepFacts &Each) {
      return Each.Has == Gradients::NotComputed &&
             Explained.contains(Each.Step.Site);
    });
}

std::vector<UpdateFacts> analyseUpdates(const UserCode &Code) {
  std::vector<UpdateFacts> Facts;
  if (!stepsAnything(Code))
    return Facts;
  Flows All(Code);
  for (const FunctionDecl *Function : Code.functions())
    All.of(Function);
  const MemberOwners Members = findMemberOwners(All);

  // How many functions that nothing here calls step each member or global.
  llvm::DenseMap<const ValueDecl *, unsigned> Trainers;
  for (const auto &[Function, Events] : All.all())
    if (!All.isSpliced(Function))
      for (const Place &Optimizer : steppedIn(*Events))
        ++Trainers[Optimizer.name()];

  for (const auto &[Function, Events] : All.all()) {
    const SmallVector<Place, 2> Optimizers = steppedIn(*Events);
    if (Optimizers.empty())
      continue;
    std::vector<SmallVector<NodeId, 2>> Previous(Events->Nodes.size());
    for (const auto [Id, Node] : llvm::enumerate(Events->Nodes))
      for (const NodeId Next : Node.Next)
        Previous[Next].push_back(Id);

    // A clipping is idle only if it is so for every optimizer that it may
    // serve.
    llvm::MapVector<NodeId, std::optional<IdleClip>> Clips;
    for (const Place &Optimizer : Optimizers) {
      const Timeline Line(*Events, Previous, Optimizer, Members);
      UpdateFacts &Each = Facts.emplace_back();
      Each.Name = Optimizer.name();
      for (const NodeId Node : llvm::seq<NodeId>(Events->Nodes.size()))
        if (Line.at(Node).Steps)
          Each.Steps.push_back(Line.judge(Node));
      for (const auto [Id, Node] : llvm::enumerate(Events->Nodes))
        if (Node.Kind == EventKind::Clip && Line.mayOwn(Node))
          if (auto [Known, IsNew] = Clips.try_emplace(Id);
              IsNew || Known->second)
            Known->second = Line.judgeClip(Id);
      // A method sees its class's optimizer as any other method left it.
      const bool StartsTraining = Trainers.lookup(Optimizer.name()) <= 1 &&
                                  !All.isSpliced(Function) &&
                                  !Code.hasCaller(Function);
      const AttachmentContext Context{StartsTraining, Optimizers.size() == 1,
                                      Members};
      Each.EarlySchedulers = findEarlySchedulers(Line, Context);
      Each.EagerSteps = findEagerSteps(Line, Context);
    }
    for (const auto &[Id, Idle] : Clips)
      if (Idle)
        Facts.back().IdleClips.push_back(*Idle);
  }
  dropExplained(Facts);
  return Facts;
}

} // namespace clang::nntidy::facts
