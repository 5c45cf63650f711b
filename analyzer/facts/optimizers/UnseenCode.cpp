// What code that cannot be followed may do to the gradients.
#include "facts/optimizers/Order.h"

#include "facts/Reach.h"

namespace clang::nntidy::facts {

using api::TypeKind;

bool Order::mayTrain(const FunctionDecl *Function) const {
  const FunctionDecl *Definition = Code.definitionOf(Function);
  return !Definition ||
         Code.may(Definition, Training | Action::Unseen | Action::HandsOver);
}

/// A library runs it at some time, and perhaps more than once.
void Order::beginCallback(const Callback &Running) {
  if (!mayTrain(Running.Function))
    return;
  HasPending = true;
  appendMay(Anything, Running.Site->getExprLoc());
}

void Order::endCallback(const Callback &Running) { beginCallback(Running); }

/// Whether \p Operand may be a list of parameters, and is not just one of data.
bool Order::mayListParameters(const Value &Operand, QualType Type) const {
  const auto IsList = [](QualType Whole) {
    const SmallVector<QualType, 2> Parts = api::partsOf(Whole);
    return Parts.size() == 1 && api::kindOf(Parts.front()) == TypeKind::Tensor;
  };
  return IsList(Type) && llvm::any_of(Operand.Objects, [&](ObjectId Id) {
           const Object &Each = Memory.object(Id);
           return Parameters.contains(Id) ||
                  (Each.Source ? IsList(Each.Source->getType())
                               : Each.Origin == Birth::Existing);
         });
}

void Order::handOver(const Value &Operand, QualType Type, SourceLocation Site,
                     bool MayChange) {
  if (const Ids Closures = Memory.only(Sort::Closure, Operand.Objects);
      !Closures.empty() && llvm::all_of(Closures, [&](ObjectId Id) {
        return Memory.object(Id).Function;
      })) {
    if (llvm::any_of(Closures, [&](ObjectId Id) {
          return mayTrain(Memory.object(Id).Function);
        }))
      appendMay(Anything, Site);
    return;
  }
  if (api::isBoundCall(Type) && api::kindOf(Type) != TypeKind::Function)
    return appendMay(Anything, Site);
  const Reach Reaches = reachOf(Code, Type);
  const TypeKind Kind = api::kindOf(api::pointee(Type));
  const bool Direct =
      Reaches.Modules || Reaches.Optimizers || mayListParameters(Operand, Type);
  const bool Unknown = Reaches.Anything || Reaches.AnythingInside;
  Event New{EventKind::Unseen, Site};
  New.May = {Reaches.Tensors || Direct || Unknown,
             MayChange && (Direct || Unknown),
             MayChange &&
                 (Reaches.Optimizers || (Unknown && Kind != TypeKind::Module))};
  if (!Direct)
    New.Through = Reaches.Anything ? Route::Callback : Route::HeldCallback;
  if (Kind == TypeKind::Optimizer ||
      (Kind == TypeKind::Module && !New.May.Step))
    New.On = targetOf(Operand);
  Events.SharesModule |= MayChange && Direct;
  if (New.May.Backward)
    append(std::move(New));
}

/// Whether \p Type is an optimizer or a module that cannot be cleared through
/// it.
static bool isReadOnly(QualType Type) {
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  return Type.isConstQualified() && (api::kindOf(Type) == TypeKind::Optimizer ||
                                     api::kindOf(Type) == TypeKind::Module);
}

/// A function that calls itself with its own objects runs again as a loop does.
bool Order::repeatsRoot(const UnseenCode &Unseen) const {
  if (Unseen.Definition != State.Root ||
      Unseen.Receiver.Objects != Engine.frames().front()->Self)
    return false;
  for (const auto &[Parameter, Argument] :
       llvm::zip(State.Root->parameters(), Unseen.Arguments))
    if (const Reach Given = reachOf(Code, Parameter->getType());
        (Given.Optimizers || Given.Modules) &&
        (Argument.Key || Argument.Objects.size() != 1 ||
         Memory.object(Argument.Objects.front()).Source != Parameter))
      return false;
  return true;
}

void Order::unseen(const UnseenCode &Unseen) {
  const api::Call *C = Unseen.Call;
  const SourceLocation Site = Unseen.Site->getExprLoc();
  Events.HidesUpdate |= Unseen.Unparsed && Unseen.Unparsed->NamesUpdate;
  if (C && !C->Callee && api::looksLikeBackward(*C))
    append({EventKind::Backward, Site});
  // In a template, these names are all that is known.
  if (C && !C->Callee &&
      (api::looksLikeBackward(*C) || api::looksLikeForward(*C)))
    return;
  if (!Unseen.Definition || mayTrain(Unseen.Definition)) {
    if (repeatsRoot(Unseen))
      jumpTo(Top);
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Unseen.Callee);
    const bool IsLambda = Method && Method->getParent()->isLambda();
    if (Unseen.Unparsed && Unseen.Unparsed->NamesGradients)
      appendMay(Anything, Site);
    else if (Unseen.Unparsed && !Unseen.Unparsed->UsesUnknownArgument &&
             !(Unseen.Unparsed->UsesUnknownStore &&
               Code.givesOptimizerToHole()))
      appendMay({}, Site);
    else if (C && (!C->Callee || Code.isKnownLibrary(C->Callee) || C->Virtual ||
                   IsLambda))
      appendMay(
          Anything, Site,
          IsLambda ||
                  (C->Receiver && api::isBoundCall(C->Receiver->getType()) &&
                   api::kindOf(C->Receiver->getType()) != TypeKind::Function)
              ? Route::Direct
              : Route::Callback);
    if (C && C->ImplicitThis)
      appendMay(Anything, Site);
    else if (Method && Method->isInstance() && !isa<CXXConstructorDecl>(Method))
      handOver(Unseen.Receiver,
               C && C->Receiver ? C->Receiver->IgnoreParenImpCasts()->getType()
                                : api::typeOf(Method->getParent()),
               Site, !Method->isConst() || !api::isModule(Method->getParent()));
    for (const auto &[Written, Argument] :
         llvm::zip(Unseen.Written, Unseen.Arguments)) {
      handOver(Argument, Written->IgnoreParenImpCasts()->getType(), Site,
               !isReadOnly(Written->getType()));
      // A function is given a reference to use, and a pointer to keep.
      Events.LosesOptimizer |=
          api::isOptimizer(Written->getType()) &&
          (!C || C->Receiver || Written->getType()->isPointerType());
    }
    // It can reach a global without being given it.
    if (C && C->Callee && Code.isUsers(C->Callee))
      appendMay({}, Site);
  }
  // A factory makes new objects.
  if (const Ids &Made = Unseen.Result.Objects;
      !Made.empty() && (!C || Unseen.Site->isPRValue()) &&
      (reachOf(Code, Unseen.Site->getType()).Optimizers ||
       api::kindOf(api::pointee(Unseen.Site->getType())) == TypeKind::Module))
    append({.Kind = EventKind::Make, .Site = Site, .On = {Made}});
}

} // namespace clang::nntidy::facts
