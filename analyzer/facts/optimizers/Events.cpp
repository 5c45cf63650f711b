// The calls that clear, compute and apply gradients.
#include "facts/optimizers/Order.h"

#include "api/Optimizers.h"
#include "api/Precision.h"
#include "api/Runtime.h"
#include "api/Threads.h"
#include "facts/Reach.h"
#include "facts/Syntax.h"
#include "facts/optimizers/ByHand.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Target Order::targetOf(const Value &Operand) {
  Target Found{Operand.Objects, Operand.Key,
               State.Table[Operand.Key].HasSymbol};
  llvm::erase_if(Found.Objects, [&](ObjectId Id) {
    return Memory.object(Id).Origin == Birth::Empty ||
           Memory.object(Id).Kind == Sort::Tensor;
  });
  if (Found.Key)
    return Found;
  for (const ObjectId Id : Found.Objects)
    for (const ObjectId Whole : Memory.wholesOf(Id))
      Found.Varies |= Memory.object(Whole).IsElement;
  // Each object of a list, such as a hook, may refer to another optimizer.
  for (const auto *Caller : Engine.frames())
    for (const ObjectId Self : Caller->Self)
      Found.Varies |= Memory.object(Self).IsCollected;
  // Two names for one of several objects need not mean the same one.
  if (Found.Varies || Found.Objects.size() > 1)
    Found.Key = Engine.identityOf(Operand);
  return Found;
}

void Order::appendOn(EventKind Kind, const Invocation &Call) {
  Event New{Kind, Call.site()->getExprLoc(), targetOf(Call.Receiver)};
  New.Once = Kind == EventKind::Step && runsOnce();
  New.Scaler = Factors.partIn(Call);
  // Nothing is ever done to a null pointer.
  if (!New.On.Objects.empty() ||
      (Call.Receiver.Objects.empty() &&
       State.Table[Call.Receiver.Term].Kind != Term::Null))
    append(std::move(New));
}

void Order::appendMay(Powers May, SourceLocation Site, Route Through) {
  append({.Kind = EventKind::Unseen,
          .Site = Site,
          .May = May,
          .Through = Through});
}

/// Whether a test such as `i == n - 1` of the loop's counter holds here.
bool Order::runsOnce() const {
  const Interpreter::Iteration *Loop = Engine.iteration();
  const Terms &Table = State.Table;
  return Loop && llvm::any_of(State.Tests.holdingAt(State.Tests.here()),
                              [&](TermId Test) {
                                return Table[Test].is(BO_EQ) &&
                                       Table.any(Test,
                                                 [&](TermId Part) {
                                                   return llvm::is_contained(
                                                       Loop->Counters, Part);
                                                 }) &&
                                       !Table.any(Test, [&](TermId Part) {
                                         return Table[Part].is(BO_Rem) ||
                                                Table[Part].is(BO_Div) ||
                                                Table[Part].is(BO_And);
                                       });
                              });
}

void Order::writeGradient(const Invocation &Call) {
  const api::Overwrite How = api::overwriteOf(Call.Syntax);
  if (How != api::Overwrite::Scales)
    appendMay({.Backward = How != api::Overwrite::Zeroes,
               .Clear = How != api::Overwrite::Adds},
              Call.site()->getExprLoc());
}

/// The user's bodies that a call of `step()` may run.
SmallVector<const FunctionDecl *, 1>
Order::overridesOf(const Invocation &Call) const {
  const api::Call &C = Call.Syntax;
  SmallVector<const FunctionDecl *, 1> Found{Code.definitionOf(C.Callee)};
  const auto MayBeOf = [&](const CXXRecordDecl *Class) {
    return llvm::any_of(Call.Receiver.Objects, [&](ObjectId Id) {
      const Object &Each = Memory.object(Id);
      return !Each.Class || api::isSameOrSubclass(Each.Class, Class) ||
             (Each.Origin != Birth::Built &&
              api::isSameOrSubclass(Class, Each.Class));
    });
  };
  const FunctionDecl *Virtual = C.Virtual ? C.Callee : nullptr;
  if (api::scalerCallOf(C) == api::ScalerCall::Step)
    Virtual = api::stepBehind(C);
  if (Virtual)
    for (const CXXMethodDecl *Override : Code.overridersOf(Virtual))
      if (MayBeOf(Override->getParent()))
        Found.push_back(Code.definitionOf(Override));
  llvm::erase_if(Found, [&](const FunctionDecl *Definition) {
    return !Definition || !Engine.canEnter(Definition);
  });
  return Found;
}

void Order::step(const Invocation &Call) {
  const SourceLocation Site = Call.site()->getExprLoc();
  for (const Value &Closure : Call.Arguments)
    if (!Closure.Objects.empty() && Factors.partIn(Call) == Scaling::None &&
        !Engine.callClosures(Closure.Objects, {}, Call.site()))
      appendMay(Anything, Site);
  appendOn(EventKind::Step, Call);
  // The user's own optimizer may clear as a part of its step.
  if (StepClears)
    return;
  StepClears = false;
  for (const FunctionDecl *Override : overridesOf(Call)) {
    const auto Enter = [&] {
      Engine.enter(Override, Call.Receiver.Objects, {}, Call.site());
    };
    Engine.branch({Enter, [] {}});
  }
  if (std::exchange(StepClears, std::nullopt) == true)
    appendMay({.Clear = true}, Site);
}

/// Returns whether there is no more to the call.
bool Order::readOperation(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const SourceLocation Site = C.Site->getExprLoc();
  switch (Call.How) {
  case Operation::Backward: {
    Event New{EventKind::Backward, Site,
              targetOf({Memory.only(Sort::Opaque, Call.Receiver.Objects)}),
              Memory.tensorsIn(Call.objects())};
    // The other arguments are a gradient, or the inputs to differentiate for.
    if (Factors.areScaled(Memory.tensorsIn(
            api::differentiatesReceiver(C) ? Call.Receiver.Objects
                                           : Call.Arguments.front().Objects)))
      New.Scaler = Scaling::Active;
    append(std::move(New));
    return true;
  }
  case Operation::ClearOptimizer:
    appendOn(EventKind::ClearOptimizer, Call);
    return true;
  case Operation::ClearModule:
    appendOn(EventKind::ClearModule, Call);
    return true;
  case Operation::StepOptimizer:
    if (Engine.isUnderHoleInLoop())
      appendMay({.Step = true}, Site);
    else
      step(Call);
    return true;
  case Operation::StepScheduler:
    appendOn(EventKind::SchedulerStep, Call);
    return true;
  case Operation::AddParameters:
    unite(Extended, Call.Receiver.Objects);
    return true;
  case Operation::MutableGradient:
    appendMay({.Backward = true, .Clear = true}, Site);
    return false;
  case Operation::Load:
    // An optimizer that is loaded has stepped before.
    if (C.subject() &&
        api::kindOf(C.subject()->getType()) == TypeKind::Optimizer)
      append({.Kind = EventKind::Unseen,
              .Site = Site,
              .On = targetOf(Call.subject()),
              .May = {.Step = true}});
    return true;
  default:
    return false;
  }
}

void Order::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const SourceLocation Site = C.Site->getExprLoc();
  const api::RuntimeCall Does = api::runtimeCallOf(C);
  if (api::clipsGradients(C) && !C.Arguments.empty()) {
    const auto *Whole = dyn_cast_or_null<Expr>(Path(Code, Site).statement());
    append(
        {.Kind = EventKind::Clip,
         .Site = Site,
         .Tensors = Memory.only(Sort::Tensor, Call.Arguments.front().Objects),
         .IsRead = !Whole || api::unwrap(Whole) != C.Site,
         .Bound = Engine.number(Call, 1)});
  } else if (api::scalerCallOf(C) == api::ScalerCall::Unscale) {
    appendOn(EventKind::Unscale, Call);
  } else if (Does == api::RuntimeCall::Fit || Does == api::RuntimeCall::Train ||
             Does == api::RuntimeCall::Restore) {
    // A restored optimizer has stepped before.
    const bool Trains = Does != api::RuntimeCall::Restore;
    appendMay({Trains, Trains, /*Step=*/true}, Site);
    Call.standIn();
  } else if (Call.How == Operation::RunModule) {
    if (const FunctionDecl *Forward = Runs.current().Definition;
        Forward && Code.may(Forward, Training)) {
      if (Engine.canEnter(Forward))
        Engine.enter(Forward, Runs.current().Modules, Call.Arguments, C.Site);
      else
        appendMay(Anything, Site);
    }
  } else if (api::optionsAccessOf(C) == api::OptionsAccess::Groups) {
    if (Engine.function() && changesGroups(Code, Engine.function()))
      unite(Extended, Call.Receiver.Objects);
  } else if (readOperation(Call)) {
    Call.standIn();
  } else if (const FunctionDecl *Callee =
                 TooLarge.empty() ? nullptr : Code.definitionOf(C);
             Callee && TooLarge.contains(keyOf(Callee))) {
    Code.noteLimit(State.Root, "the call of '" + Callee->getNameAsString() +
                                   "' is past the limit of its size");
    Call.standIn(Engine.callUnseen({Call, C.Site, C.Callee, &C, Callee}));
  }
}

void Order::called(Invocation &Call) {
  if (HasPending && api::awaitsThread(Call.Syntax))
    appendMay(Anything, Call.site()->getExprLoc());
  if (Call.How == Operation::ListParameters &&
      api::listsAllParameters(Call.Syntax))
    WholeLists.insert(Call.Result.Objects.begin(), Call.Result.Objects.end());
  else if (Call.How == Operation::Clear || Call.How == Operation::Resize ||
           Call.How == Operation::Element)
    for (const ObjectId Id : Call.subject().Objects)
      WholeLists.erase(Id);
  const bool OnGradient =
      llvm::any_of(Call.subject().Objects,
                   [&](ObjectId Id) { return Gradients.contains(Id); });
  if (Call.How == Operation::Gradient ||
      (OnGradient && api::returnsView(Call.How)))
    Gradients.insert(Call.Result.Objects.begin(), Call.Result.Objects.end());
  else if (OnGradient && Call.How == Operation::InPlace)
    writeGradient(Call);
  else if (HasBuffers && Call.How == Operation::InPlace &&
           api::overwriteOf(Call.Syntax) == api::Overwrite::Zeroes)
    appendMay({.Clear = true}, Call.site()->getExprLoc());
}

void Order::constructed(Creation &New) {
  const TypeKind Kind = api::kindOf(New.Type);
  if (New.IsCopy || !New.Site || New.Result.Objects.empty())
    return;
  if (Kind == TypeKind::Optimizer)
    for (const ObjectId Id : Memory.only(Sort::Tensor, New.objects()))
      Parameters.insert(Id);
  if (Kind == TypeKind::Optimizer ||
      (Kind == TypeKind::Module &&
       (!Engine.function() || !isa<CXXConstructorDecl>(Engine.function()))))
    append({EventKind::Make, New.Site->getExprLoc(), {New.Result.Objects}});
  if (Kind != TypeKind::Other)
    return;
  // A task runs the function that it is given at some time.
  if (const CXXRecordDecl *Class = api::classOf(New.Type);
      Class && api::inStandardNamespace(Class))
    for (const ObjectId Id : Memory.only(Sort::Closure, New.objects()))
      beginCallback({Memory.object(Id).Function, New.Site});
  for (const Expr *Argument : New.Written) {
    const Reach Given = reachOf(Code, Argument->getType());
    Events.SharesModule |= Given.Modules;
    Events.SharesOptimizer |= Given.Optimizers;
  }
}

/// In the next iteration, the variable stands for a new object.
void Order::stored(const Store &Change) {
  Ids Replaced = Change.Target.Objects;
  llvm::erase_if(Replaced, [&](ObjectId Id) {
    const Object &Old = Memory.object(Id);
    return Old.Origin == Birth::Empty ||
           llvm::is_contained(Change.Objects, Id) ||
           !llvm::is_contained({Sort::Module, Sort::Opaque, Sort::Struct},
                               Old.Kind);
  });
  if (!Replaced.empty() && !Change.Objects.empty() && Change.Site &&
      Change.How != Heap::Update::Append)
    append({EventKind::Make, Change.Site->getExprLoc(), {Replaced}});
}

void Order::declared(const VarDecl *Variable, CellId Id) {
  const size_t Depth = Engine.frames().size();
  for (const ObjectId Held : Memory.only(Sort::Opaque, Memory.load(Id)))
    if (auto [Known, IsNew] = Names.try_emplace(Held, Variable, Depth);
        Depth < Known->second.second)
      Known->second = {Variable, Depth};
}

const ValueDecl *Order::nameOf(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  if (Each.Source)
    return Each.Source;
  const auto [Variable, Depth] = Names.lookup(Id);
  return Each.Home && Depth != 1 ? Memory.cell(*Each.Home).Declaration
                                 : Variable;
}

} // namespace clang::nntidy::facts
