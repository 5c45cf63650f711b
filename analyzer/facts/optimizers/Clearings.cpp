// Tells a clearing that throws gradients away from a `backward()` that is
// missing.
#include "facts/optimizers/Timeline.h"

#include "api/Runtime.h"
#include "clang/AST/ASTLambda.h"

namespace clang::nntidy::facts {

/// Whether a `backward()` that another optimizer has used was for this one too,
/// as when an encoder and a decoder share a loss. It was not if a loss of its
/// own was at hand, as in a GAN.
bool Timeline::isMeantFor(NodeId Backward, NodeId Step) const {
  const Event &Shared = Events.Nodes[Backward];
  const Ids Behind = Tensors.behind(Shared.Tensors);
  bool HasSpare = false, HasModels = false, Reaches = false;
  for (const ObjectId Id : llvm::seq(Events.Nodes[Step].FirstLater)) {
    const Object &Each = State.Memory.object(Id);
    if (Each.Kind != Sort::Tensor)
      continue;
    const Node &Known = Tensors[Id];
    if (llvm::binary_search(Behind, Id)) {
      HasModels |= !Known.Models.empty();
      Reaches |= llvm::is_contained(Owners, Id) ||
                 llvm::any_of(Known.Models, [&](ObjectId Model) {
                   return Owned.holdsAll({Model}, Owners) ||
                          llvm::any_of(Owners, [&](ObjectId Owner) {
                            return Owned.holdsAll({Owner}, {Model});
                          });
                 });
    } else if (!llvm::binary_search(Tensors.fates().FeedUpdate, Id) &&
               Known.State != Graph::Cut &&
               (Known.IsLoss || !Known.Models.empty() ||
                Each.Origin == Birth::Unknown ||
                (Each.Origin == Birth::Argument && !Known.Used))) {
      if (Id >= Shared.FirstLater)
        return false;
      HasSpare = true;
    }
  }
  return Reaches || (!HasSpare && (Owners.empty() || !HasModels));
}

/// A `backward()` for \p Step that reaches \p Clearing in the same iteration.
std::optional<NodeId> Timeline::backwardBefore(NodeId Clearing,
                                               NodeId Step) const {
  for (const bool PastOthers : {false, true})
    for (const NodeId Node :
         Events.nearest(Clearing, Flow::Backwards, [&](NodeId Node) {
           const Effect &Does = Effects[Node];
           return Does.Backward || Does.Steps ||
                  (Does.StepsOther && !PastOthers) || wrapsAround(Node, Step);
         }))
      if (Effects[Node].Backward && (!PastOthers || isMeantFor(Node, Step)))
        return Node;
  return std::nullopt;
}

/// Whether the function handles no tensor, so that it can only be there to
/// apply the gradients of a caller in another file.
bool Timeline::onlyApplies(NodeId Step) const {
  return Events.Nodes[Step].Loop == 0 && !Domain.isCalled() &&
         llvm::none_of(Effects,
                       [](const Effect &Does) { return Does.Makes; }) &&
         llvm::none_of(State.Memory.objects(), [&](ObjectId Id) {
           const Object &Each = State.Memory.object(Id);
           return Each.Kind == Sort::Tensor &&
                  (Each.Origin != Birth::Existing || !Each.Site);
         });
}

/// Whether \p Test counts batches, as `(n + 1) % k == 0` and `++n == k` do.
static bool counts(const Terms &Table, TermId Test) {
  return Table.any(Test, [&](TermId Id) {
    const Term &Each = Table[Id];
    const auto IsOffset = [&](TermId Side) {
      return Table[Side].is(BO_Add) &&
             Table[Table[Side].Right].Kind == Term::Integer;
    };
    return Each.is(BO_Rem) ||
           (Each.is(BO_EQ) && (IsOffset(Each.Left) || IsOffset(Each.Right)));
  });
}

/// Finds `if (due) zero_grad(); backward(); if (due) step();`.
bool Timeline::judgeInterrupted(NodeId Step, StepFacts &Facts) const {
  const Ids AtStep = testsAt(Step);
  if (llvm::none_of(AtStep,
                    [&](TermId Test) { return counts(State.Table, Test); }))
    return false;
  const auto Ends = [&](NodeId Node) {
    return Node == Flow::Entry || Node == Flow::Exit || wrapsAround(Node, Step);
  };
  const auto IsRuledOut = [&](NodeId Node, const Ids &Holding) {
    return Events.Nodes[Node].Kind == EventKind::Assume &&
           State.Tests.contradicts(Events.Nodes[Node].Test, Holding);
  };
  SmallVector<NodeId, 2> Backwards;
  auto Starts = Events.nearest(Step, Flow::Backwards, [&](NodeId Node) {
    if (Effects[Node].Backward)
      Backwards.push_back(Node);
    return Effects[Node].Clears || Effects[Node].Steps || Ends(Node) ||
           IsRuledOut(Node, AtStep);
  });
  llvm::erase_if(Starts, [&](NodeId Node) { return IsRuledOut(Node, AtStep); });
  if (Starts.size() != 1 || !Effects[Starts.front()].Clears ||
      Backwards.empty())
    return false;
  const Ids AtClearing = testsAt(Starts.front());
  const auto *Due = llvm::find_if(AtStep, [&](TermId Test) {
    return counts(State.Table, Test) && llvm::binary_search(AtClearing, Test) &&
           llvm::none_of(Backwards, [&](NodeId Node) {
             return llvm::binary_search(testsAt(Node), Test);
           });
  });
  if (Due == AtStep.end())
    return false;
  // In the other iterations the gradients must be left to add up, and not be
  // there for another optimizer.
  const auto IsDue = [&](NodeId Node) {
    return llvm::binary_search(testsAt(Node), *Due);
  };
  for (const auto [Id, Node] : llvm::enumerate(Events.Nodes))
    if (Effects[Id].Clears && isInside(Id, Events.Nodes[Step].Loop) &&
        !IsDue(Id))
      return false;
  for (const NodeId Node :
       Events.nearest(Backwards.front(), Flow::Forwards, [&](NodeId Node) {
         const Effect &Does = Effects[Node];
         return Does.Backward || Ends(Node) ||
                ((Does.Steps || Does.StepsOther) && !IsDue(Node));
       }))
    if (Effects[Node].Steps || Effects[Node].StepsOther)
      return false;
  Facts.Has = Gradients::Interrupted;
  Facts.Clearing = moment(Starts.front());
  Facts.Backward = moment(Backwards.front());
  return true;
}

/// Whether code that the run has not entered names \p Member, and may clear it.
static bool isClearedElsewhere(const UserCode &Code, const Run &State,
                               const FieldDecl *Member) {
  return Code.isNamedInHole(Member) ||
         (Member->getAccess() != AS_private && !Code.hasMain() &&
          Code.isInHeader(cast<CXXRecordDecl>(Member->getParent()))) ||
         llvm::any_of(Code.references().to(Member),
                      [&](const References::Reference &Each) {
                        return !State.Entered.contains(keyOf(Each.In)) &&
                               !isa<CXXConstructorDecl>(Each.In);
                      });
}

/// A function that clears one of its optimizers does not leave the clearing to
/// its callers.
void Timeline::judgeNeverCleared(NodeId Step, StepFacts &Facts) const {
  const ValueDecl *Name = Domain.nameOf(Optimizer.Objects.front());
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(State.Root);
  // `fit` clears the optimizer of an update.
  if (Domain.isCalled() || isLambdaCallOperator(State.Root) ||
      (Method && api::isUpdate(Method->getParent())) || Optimizer.Varies ||
      !isa_and_nonnull<ParmVarDecl, FieldDecl>(Name) ||
      llvm::any_of(Effects, [](const Effect &Does) {
        return Does.mayClear() || Does.Makes;
      }))
    return;
  const auto Other = llvm::find_if(Events.Nodes, [](const Event &Node) {
    return Node.Kind == EventKind::ClearOptimizer;
  });
  const SmallVector<NodeId, 2> Before =
      Events.nearest(Step, Flow::Backwards, [&](NodeId Node) {
        return Effects[Node].Backward || Effects[Node].StepsOther ||
               Node == Flow::Entry;
      });
  if (Other == Events.Nodes.end() || Before.size() != 1 ||
      !Effects[Before.front()].Backward ||
      (isa<FieldDecl>(Name) &&
       isClearedElsewhere(Domain.code(), State, cast<FieldDecl>(Name))))
    return;
  Facts.Has = Gradients::NeverCleared;
  Facts.Backward = moment(Before.front());
  Facts.Clearing = {Other->Site, Other->Via};
}

} // namespace clang::nntidy::facts
