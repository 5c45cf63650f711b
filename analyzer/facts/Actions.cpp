#include "facts/Actions.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Precision.h"
#include "api/Runtime.h"
#include "api/Storage.h"
#include "api/Types.h"
#include "facts/Reach.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::Operation;

static bool isOwnLocal(const Expr *E) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(E));
  return Variable && Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType() &&
         !Variable->getType()->isPointerType();
}

static Action ofStore(const Expr *Target) {
  return Target && api::canHoldState(Target->getType()) && !isOwnLocal(Target)
             ? Action::MovesState
             : Action::None;
}

static Action ofLibraryCall(const api::Call &C) {
  if (api::asBlob(C) || api::takesAddress(C))
    return Action::Borrows;
  if (api::takesGradient(C))
    return Action::Differentiates;
  if (api::kindOf(api::typeOf(C.calleeClass())) == api::TypeKind::Scheduler &&
      !api::readsSchedule(C))
    return Action::Updates;
  switch (api::runtimeCallOf(C)) {
  case api::RuntimeCall::None:
  case api::RuntimeCall::Score:
  case api::RuntimeCall::Tally:
  case api::RuntimeCall::Share:
  case api::RuntimeCall::Held:
    break;
  case api::RuntimeCall::Adopt:
    return Action::Configures;
  default:
    return ~Action::None;
  }
  switch (api::operationOf(C)) {
  case Operation::RegisterParameter:
  case Operation::RegisterBuffer:
  case Operation::RegisterModule:
  case Operation::ReplaceModule:
  case Operation::UnregisterModule:
  case Operation::AddChild:
  case Operation::Extend:
    return Action::MovesState;
  case Operation::Insert:
  case Operation::Emplace:
  case Operation::Reset:
  case Operation::Resize:
  case Operation::Clear:
    return ofStore(C.subject());
  case Operation::Swap:
  case Operation::Exchange:
  case Operation::Tie:
  case Operation::CopyOut:
  case Operation::Generate: {
    Action Found = ofStore(C.Receiver);
    for (const Expr *Argument : C.Arguments)
      Found |= ofStore(Argument);
    return Found;
  }
  case Operation::RequireGradients:
  case Operation::Load:
    return Action::Configures;
  case Operation::Backward:
    return Action::Differentiates;
  case Operation::Gradient:
  case Operation::MutableGradient:
    return Action::ReadsGradients;
  case Operation::ClearOptimizer:
  case Operation::ClearModule:
  case Operation::StepOptimizer:

  case Operation::AddParameters:
    return Action::Updates;
  default:
    return api::clipsGradients(C) ||
                   api::scalerCallOf(C) == api::ScalerCall::Unscale
               ? Action::ReadsGradients
               : Action::None;
  }
}

Action Actions::ofCall(const api::Call &C, Callees &Into) const {
  const QualType Receiver = C.Receiver ? C.Receiver->getType() : QualType();
  Action Found = ofLibraryCall(C);
  if (C.Operator == OO_Equal)
    Found |= ofStore(C.Receiver);
  if (api::setsMode(C))
    Found |= Action::SetsMode;
  if (api::runsModule(C)) {
    const FunctionDecl *Forward =
        api::forwardOf(api::classOf(api::pointee(Receiver)));
    if (const FunctionDecl *Definition = Code.definitionOf(Forward))
      Into.push_back(Definition);
    return Found | Action::RunsModule;
  }
  if (C.Callee && api::isRegisterMembers(C.Callee))
    return Found | Action::MovesState | Action::HandsOver;
  const bool IsCallback = C.Operator == OO_Call &&
                          (api::kindOf(Receiver) == api::TypeKind::Function ||
                           api::isBoundCall(Receiver));
  if ((Code.isKnownLibrary(C.Callee) && !IsCallback) || Code.definitionOf(C) ||
      (C.Callee && C.Callee->isDefaulted()) ||
      (!C.Callee && C.Operator != OO_None && C.Operator != OO_Call))
    return Found;
  const Reach Given = reachOf(Code, C);
  if (C.ImplicitThis || !C.Callee || IsCallback || Given.Modules ||
      Given.Optimizers ||
      ((C.Virtual || Given.Anything) && Code.isUsers(C.Callee)))
    return Found | Action::Unseen | Action::HandsOver;
  if (Given.Tensors)
    return Found | Action::HandsOver;
  return !C.Receiver && Code.isUsers(C.Callee) ? Found | Action::Unseen : Found;
}

Action Actions::ofNode(const Stmt *S, Callees &Into) const {
  if (const Hole *Does = Code.holeAt(S);
      Does && (Does->NamesUpdate || Does->NamesGradients))
    return ~Action::None;
  const auto *Made = dyn_cast<CXXConstructExpr>(S);
  const std::optional<api::Call> C = api::asCall(S);
  const Decl *Named = C ? C->Callee : Made ? Made->getConstructor() : nullptr;
  // A function that is only named may be called through a pointer.
  if (isa<DeclRefExpr>(S))
    Named = cast<DeclRefExpr>(S)->getDecl();
  if (const FunctionDecl *Definition =
          Code.definitionOf(dyn_cast_or_null<FunctionDecl>(Named)))
    Into.push_back(Definition);
  if (C && C->Virtual && Code.isUsers(C->Callee))
    for (const CXXMethodDecl *Override : Code.overridersOf(C->Callee))
      if (const FunctionDecl *Definition = Code.definitionOf(Override))
        Into.push_back(Definition);
  if (C)
    return ofCall(*C, Into) |
           (api::isLibTorchs(*C) ? Action::UsesLibTorch : Action::None);
  if (const auto *Assignment = dyn_cast<BinaryOperator>(S);
      Assignment && Assignment->isAssignmentOp())
    return ofStore(Assignment->getLHS());
  if (!Made)
    return Action::None;
  if (api::isOptimizer(Made->getType()))
    return Action::Updates;
  const CXXConstructorDecl *Constructor = Made->getConstructor();
  return Code.isUsers(Constructor) && Constructor->isUserProvided() &&
                 !Code.definitionOf(Constructor) &&
                 llvm::any_of(Made->arguments(),
                              [](const Expr *E) {
                                return api::canHoldState(E->getType());
                              })
             ? Action::HandsOver
             : Action::None;
}

std::vector<const FunctionDecl *> Actions::calledBy(const Stmt *Root) const {
  llvm::SetVector<const FunctionDecl *> Found;
  Callees Pending;
  const auto Read = [&](const Stmt *S) { ofNode(S, Pending); };
  forEachStatement(Root, Read);
  while (!Pending.empty())
    if (const FunctionDecl *Next = Pending.pop_back_val(); Found.insert(Next))
      forEachStatement(Next, Read);
  return {Found.begin(), Found.end()};
}

bool Actions::names(const FunctionDecl *Definition, const ValueDecl *Member) {
  const auto [Entry, IsNew] = Members.try_emplace(Definition);
  llvm::DenseSet<SourceLocation> &Named = Entry->second;
  if (IsNew) {
    std::vector<const FunctionDecl *> All = calledBy(Definition->getBody());
    All.push_back(Definition);
    for (const FunctionDecl *Each : All)
      forEachStatement(Each, [&](const Stmt *S) {
        if (const ValueDecl *Name = declarationIn(dyn_cast<Expr>(S)))
          Named.insert(Name->getLocation());
      });
  }
  return Named.contains(Member->getLocation());
}

bool Actions::any(const FunctionDecl *Definition, Action Wanted) {
  llvm::DenseMap<const FunctionDecl *, Callees> Callers;
  Callees Changed;
  for (Callees Pending{Definition}; !Pending.empty();) {
    const FunctionDecl *Next = Pending.pop_back_val();
    Changed.push_back(Next);
    if (Known.contains(Next))
      continue;
    Action Own = Action::None;
    const size_t Before = Pending.size();
    forEachStatement(Next, [&](const Stmt *S) { Own |= ofNode(S, Pending); });
    Known[Next] = Own;
    for (const FunctionDecl *Callee : llvm::drop_begin(Pending, Before))
      Callers[Callee].push_back(Next);
  }
  llvm::sort(Changed);
  Changed.erase(llvm::unique(Changed), Changed.end());
  while (!Changed.empty()) {
    const FunctionDecl *Callee = Changed.pop_back_val();
    for (const FunctionDecl *Caller : Callers[Callee])
      if (const Action Both = Known[Caller] | Known[Callee];
          std::exchange(Known[Caller], Both) != Both)
        Changed.push_back(Caller);
  }
  return (Known[Definition] & Wanted) != Action::None;
}

bool Actions::any(const Stmt *Root, Action Wanted) {
  Action Own = Action::None;
  Callees Called;
  forEachStatement(Root, [&](const Stmt *S) { Own |= ofNode(S, Called); });
  return (Own & Wanted) != Action::None ||
         llvm::any_of(Called, [&](const FunctionDecl *Callee) {
           return any(Callee, Wanted);
         });
}

} // namespace clang::nntidy::facts
