// Calls of visible code, which bring the callee's events into the caller.
#include "facts/optimizers/EventReader.h"

#include "api/Types.h"
#include "facts/engine/Reach.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

/// A callee with a larger flow counts as not visible, and so does every callee
/// once a function has taken in the total. Both keep call trees that fan out
/// from growing without bound.
constexpr size_t MaxCalleeNodes = 1'000;
constexpr size_t MaxSplicedNodes = 100'000;

std::optional<int64_t> testedValue(const Expr *E, const ASTContext &Context) {
  E = api::unwrap(E);
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(E))
    return 0;
  if (const auto *Address = dyn_cast<UnaryOperator>(E);
      Address && Address->getOpcode() == UO_AddrOf)
    return 1;
  return api::constantInteger(E, Context);
}

bool EventReader::splice(const Invocation &Call) {
  if (!Call.Definition)
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Call.Definition);
  const bool IsLambda = Method && Method->getParent()->isLambda();
  const Flow *Callee = All.of(Call.Definition, IsLambda ? &Places : nullptr);
  if (Callee && !Callee->hasEvents())
    return true;
  if (!Callee || Callee->Nodes.size() > MaxCalleeNodes ||
      Spliced > MaxSplicedNodes) {
    constexpr Action Training =
        Action::Differentiates | Action::Updates | Action::ReadsGradients;
    if (!Code.may(Call.Definition,
                  Training | Action::Unseen | Action::HandsOver))
      return true;
    // A function that calls itself is read as a loop.
    if (Call.Definition != Function && Code.may(Call.Definition, Training))
      Code.noteLimit(
          Function,
          "the call of '" + Call.Definition->getNameAsString() + "' is " +
              (Callee ? "past the limit of its size"
                      : "recursive, or past the limit of nested calls"));
    return false;
  }
  Spliced += Callee->Nodes.size();
  All.markSpliced(Call.Definition);
  Result.LendsModule |= Callee->LendsModule;
  Result.LendsOptimizer |= Callee->LendsOptimizer;
  Result.SharesOptimizer |= Callee->SharesOptimizer;
  Result.Jumps |= Callee->Jumps;

  SmallVector<Place, 4> Arguments;
  for (const Expr *Argument : Call.Arguments)
    Arguments.push_back(Places.resolve(Argument));
  const NodeId FirstNode = Result.Nodes.size();
  const LoopId LoopOffset = Result.Loops.size() - 1;
  const auto Outside = [&](LoopId Id) { return Id ? Id + LoopOffset : Loop; };
  for (const Flow::Loop &Inner : llvm::drop_begin(Callee->Loops))
    Result.Loops.push_back({Outside(Inner.Parent), Inner.Site});

  for (Event Node : Callee->Nodes) {
    Node.Loop = Outside(Node.Loop);
    Node.Via = Call.Site;
    for (NodeId &Next : Node.Next)
      Next += FirstNode;
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Node.Target.Root);
    if (Node.Kind == EventKind::Assume && Parameter &&
        Parameter->getDeclContext() == Call.Definition) {
      const unsigned Index = Parameter->getFunctionScopeIndex();
      const std::optional<int64_t> Given =
          Index < Call.Arguments.size()
              ? testedValue(Call.Arguments[Index], Code.context())
              : std::nullopt;
      if (Given && (*Given == Node.Value) != Node.Equal)
        Node.Next.clear();
      if (Given || Index >= Arguments.size() ||
          !isa_and_nonnull<ParmVarDecl>(Arguments[Index].Root) ||
          !isa<DeclRefExpr>(api::unwrap(Call.Arguments[Index])))
        Node.Kind = EventKind::None;
    }
    for (Place &Each :
         llvm::concat<Place>(MutableArrayRef(Node.Target), Node.Related))
      Each = substitute(Each, Call.Definition, Call.Receiver, Arguments);
    if (Node.Target.Null)
      Node.Kind = EventKind::None;
    Result.add(std::move(Node));
  }
  Result.Nodes[Last].Next.push_back(FirstNode + Flow::Entry);
  Last = FirstNode + Flow::Exit;
  return true;
}

void EventReader::readCallbacks(const api::Call &C, Operation How) {
  const SourceLocation Site = C.Site->getExprLoc();
  for (const Expr *Argument : C.Arguments) {
    const LambdaExpr *Lambda = Places.lambdaIn(Argument);
    const auto *Name = dyn_cast<DeclRefExpr>(api::unwrap(Argument));
    const FunctionDecl *Callback =
        Lambda ? Lambda->getCallOperator()
               : (Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr);
    const bool IsPointer =
        api::kindOf(Argument->getType()) == TypeKind::Function;
    if (!Callback && !IsPointer)
      continue;
    if (Callback && !Code.isUsers(Callback))
      continue;
    // Its parameters get values that are not known here.
    const FunctionDecl *Definition = Code.definitionOf(Callback);
    const Flow *Body =
        Definition ? All.of(Definition, Lambda ? &Places : nullptr) : nullptr;
    if (Body && !Body->hasEvents())
      continue;
    const bool OwnsTargets =
        Body && llvm::any_of(Body->Nodes, [&](const Event &Node) {
          return Node.Kind != EventKind::Assume && Node.Target.Root &&
                 isa<ParmVarDecl>(Node.Target.Root) &&
                 Node.Target.Root->getDeclContext() == Definition;
        });
    if (How != Operation::ForEach || !Body || OwnsTargets) {
      appendAnything(Site);
      continue;
    }
    Result.Loops.push_back({Loop, Site});
    const llvm::SaveAndRestore Inside(Loop, LoopId(Result.Loops.size() - 1));
    append({});
    const NodeId First = Last;
    if (!splice({Definition, Site}))
      appendAnything(Site);
    Event Again{EventKind::NextPass, Site};
    Again.Loop = Loop;
    Again.Next = {First};
    const NodeId Back = Result.add(std::move(Again));
    Result.Nodes[Last].Next.push_back(Back);
  }
}

void EventReader::readCallOperator(const api::Call &C) {
  const QualType Type = C.Receiver->getType();
  const FunctionDecl *Target = C.Callee;
  if (api::isHolder(Type)) {
    Target = api::forwardOf(api::classOf(api::pointee(Type)));
    if (!Code.definitionOf(Target))
      return;
  } else if (!Target || api::kindOf(Type) == TypeKind::Function) {
    const LambdaExpr *Lambda = Places.lambdaIn(C.Receiver);
    Target = Lambda ? Lambda->getCallOperator() : nullptr;
  } else if (Code.isKnownLibrary(Target)) {
    if (api::isBoundCall(Type))
      appendAnything(C.Site->getExprLoc());
    return;
  }
  if (!splice({Code.definitionOf(Target), C.Site->getExprLoc(),
               Places.receiverOf(C), C.Arguments}) &&
      !api::isHolder(Type))
    readUnseenCall(C);
}

/// A function that calls itself with its own objects runs again as a loop does.
void EventReader::readRecursion(const api::Call &C) {
  if (Code.definitionOf(C) != Function ||
      (C.Receiver && !isa<CXXThisExpr>(api::unwrap(C.Receiver))))
    return;
  for (const auto &[Parameter, Argument] :
       llvm::zip(Function->parameters(), C.Arguments))
    if (const Reach Given = reachOf(Code, Parameter->getType());
        (Given.Optimizers || Given.Modules) &&
        Places.resolve(Argument) != Places.placeOf(Parameter))
      return;
  Result.Nodes[Last].Next.push_back(Top);
  Result.Jumps = true;
}

} // namespace clang::nntidy::facts
