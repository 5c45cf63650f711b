// The calls on a path: registrations, the class's own methods, and what the
// libraries do to handles and vectors.
#include "codegen/migrate/Follower.h"

#include "api/Autograd.h"
#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Shapes.h"
#include "api/Types.h"
#include "api/tensors/Models.h"
#include "api/tensors/Wrappers.h"
#include "codegen/migrate/Effects.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::migrate {

using api::ListOperation;
using api::Operation;
using Fill = Object::Fill;

void Follower::observe(SourceLocation Site) {
  if (!Result.Registry.empty())
    Result.Observers.push_back({Site, Result.Steps.size()});
}

bool Follower::isParameter(const Value &Held) const {
  return Held.Is == Kind::Object &&
         llvm::any_of(Result.Registry, [&](const Entry &Each) {
           return Each.Role == api::Role::Parameter &&
                  std::cmp_equal(Each.Held, Held.Number);
         });
}

Follower::Value Follower::registerIn(const api::Call &C, api::Role Role) {
  const SourceLocation Site = C.Site->getExprLoc();
  const Value Key = evaluate(C.Arguments[0]);
  Value Held = evaluate(C.Arguments[1]);
  if (Held.Is != Kind::Object)
    Held = object(Fill::Maybe);
  if (Key.Is != Kind::Text)
    refuse(C.Arguments[0]->getBeginLoc(),
           "this key is not known: it must be constant, but for a counter that "
           "starts at a constant");
  const auto Given = written(C.Arguments);
  const bool IsTrained = Given.size() < 3 || holds(Given[2]);
  if (const auto *Method = cast_or_null<CXXMethodDecl>(Running.back());
      Method && Method->getParent() != Class)
    refuse(Site, "it registers through " + quoted(Method) + " of its base");
  if (hasStopped())
    return Held;
  All.Sites[C.Site] = Running.back();
  // LibTorch throws for an empty module, and for a key that is taken.
  if (Fill &Holds = Result.Objects[Held.Number].Holds;
      Role == api::Role::Module)
    Stopped = std::exchange(Holds, Fill::Full) == Fill::Empty;
  Stopped |= llvm::any_of(Result.Registry, [&](const Entry &Each) {
    return Each.Role == Role && Each.Key == Key.Word;
  });
  Result.Registry.push_back({C.Site, Role, Key.Word,
                             static_cast<size_t>(Held.Number), !IsTrained,
                             Loops > 0, InInitializer, Result.Steps.size()});
  return Held;
}

void Follower::bind(const FunctionDecl *Definition,
                    ArrayRef<const Expr *> Arguments) {
  for (const auto [Index, Parameter] :
       llvm::enumerate(Definition->parameters()))
    if (Index < Arguments.size())
      declare(Parameter, Arguments[Index]);
    else
      Names[facts::keyOf(Parameter)] = keep(unknown(Parameter->getType()));
}

Follower::Value Follower::callOnThis(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  if (!Method)
    refuse(Site, "it is not known which method this call names");
  if (llvm::is_contained(
          {Operation::ReplaceModule, Operation::UnregisterModule},
          api::operationOf(C)))
    refuse(Site, "it replaces or removes a module while it is constructed");
  if (!Method || !Code.isUsers(Method)) {
    for (const Expr *Each : written(C.Arguments))
      evaluate(Each);
    if (!api::ignoresRegistry(C))
      observe(Site);
    return unknown(C.Site->getType());
  }
  if (const CXXMethodDecl *Override =
          C.Virtual ? Method->getCorrespondingMethodInClass(Class) : nullptr)
    Method = Override;
  const FunctionDecl *Definition = Code.definitionOf(Method);
  if (!Definition)
    refuse(Site, "the body of " + quoted(Method) + " is in none of the sources",
           /*IsUnseen=*/true);
  else if (Running.size() > MaxDepth || llvm::is_contained(Running, Definition))
    refuse(Site, quoted(Method) + " is recursive, or called too deeply");
  if (hasStopped())
    return unknown({});
  All.Builders.insert(Definition);
  bind(Definition, C.Arguments);
  const llvm::SaveAndRestore Testing(InBranchTest, false);
  Running.push_back(Definition);
  Returned = unknown(Method->getReturnType());
  runBody(Definition);
  Running.pop_back();
  return Returned;
}

std::optional<Follower::Value> Follower::callOnList(const api::Call &C) {
  const ListOperation Does = api::listOperationOf(C);
  const bool Resizes = api::operationOf(C) == Operation::Resize;
  if (!Resizes &&
      !llvm::is_contained({ListOperation::Length, ListOperation::IsEmpty,
                           ListOperation::Append, ListOperation::Emplace,
                           ListOperation::Clear},
                          Does))
    return std::nullopt;
  Value *List = C.Receiver ? listIn(C.Receiver) : nullptr;
  if (!List)
    return std::nullopt;
  const QualType Element =
      api::shapeOf(nameIn(C.Receiver)->getType().getNonReferenceType()).Type;
  if (Does == ListOperation::Length)
    return integer(std::ssize(List->Items));
  if (Does == ListOperation::IsEmpty)
    return integer(List->Items.empty());
  if (Does == ListOperation::Clear) {
    List->Items.clear();
  } else if (Resizes) {
    const int64_t Length = count(evaluate(C.Arguments.front()));
    const auto Filler = written(ArrayRef(C.Arguments).drop_front());
    const Value Same = build(Element, Filler);
    List->Items.resize(std::min<size_t>(Length, List->Items.size()));
    while (std::ssize(List->Items) < Length)
      List->Items.push_back(keep(Filler.empty() ? build(Element, {}) : Same));
  } else {
    Value New = Does == ListOperation::Append
                    ? evaluateAs(Element, C.Arguments.front())
                    : build(Element, C.Arguments);
    List->Items.push_back(keep(New));
    return New;
  }
  return unknown({});
}

std::optional<Follower::Value> Follower::callOnHandle(const api::Call &C) {
  if (const std::optional<bool> WithValue = api::answerWithValue(C)) {
    const Value Held = evaluate(C.Receiver);
    return Held.Is == Kind::Object
               ? integer(isFull(Held) == *WithValue)
               : Value{.Word = (*WithValue ? "" : "!") + wordOf(Held)};
  }
  const Operation How = api::operationOf(C);
  if (How == Operation::Move &&
      isa_and_nonnull<FieldDecl>(wholeOf(C.subject())) &&
      api::canHoldState(C.subject()->getType()))
    refuse(C.Site->getExprLoc(), "this moves a member's value away");
  if (How == Operation::Move ||
      (How == Operation::Same && C.subject() &&
       api::kindOf(C.subject()->getType()) != api::TypeKind::Tensor))
    return evaluate(C.subject());
  Value *Cell =
      C.Receiver && (How == Operation::Reset || How == Operation::Emplace)
          ? placeOf(C.Receiver)
          : nullptr;
  if (!Cell || Cell->Is != Kind::Object)
    return std::nullopt;
  if (How == Operation::Emplace)
    return *Cell = build(api::forwardingOf(C).Type, C.Arguments);
  return *Cell = written(C.Arguments).empty() ? object(Fill::Empty)
                                              : evaluate(C.Arguments.front());
}

/// On a `Sequential`, a `ModuleList` or their kin.
std::optional<Follower::Value> Follower::callOnContainer(const api::Call &C) {
  const bool Adds = api::operationOf(C) == Operation::AddChild;
  if (!C.Receiver || !api::isModuleContainer(C.calleeClass()) ||
      (!Adds && api::moduleCallOf(C) != api::ModuleCall::IsEmpty))
    return std::nullopt;
  const Value Whole = evaluate(C.Receiver);
  if (Whole.Is != Kind::Object)
    return unknown({});
  for (const Expr *Each : written(C.Arguments))
    if (const Value Child = evaluate(Each); Child.Is == Kind::Object)
      Result.Objects[Child.Number].Container = Whole.Number;
  Fill &Children = Result.Objects[Whole.Number].Children;
  if (Children != Fill::Full)
    Result.Objects[Whole.Number].FilledAt = Result.Steps.size();
  if (Adds)
    Children = Fill::Full;
  else if (Children == Fill::Maybe)
    Children =
        choose("$" + std::to_string(++Symbols)) ? Fill::Full : Fill::Empty;
  return integer(Children == Fill::Empty);
}

Follower::Value Follower::callOther(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  const Operation How = api::operationOf(C);
  SmallVector<Value, 4> Operands;
  if (C.Receiver)
    Operands.push_back(evaluate(C.Receiver));
  for (const Expr *Each : written(C.Arguments))
    Operands.push_back(evaluate(Each));
  for (const Expr *Each : operandsChangedBy(Code, C.Site))
    if (const ValueDecl *Name = wholeOf(Each))
      forget(Name);
  // A parameter requires gradients only once it is registered.
  bool GetsParameter = false;
  for (const Value &Each : Operands) {
    if (Each.Is != Kind::Object)
      continue;
    Object &Given = Result.Objects[Each.Number];
    GetsParameter |= isParameter(Each) || Given.Derived.isValid();
    if (Given.Children == Fill::Empty)
      Given.Children = Fill::Maybe;
  }
  if ((LambdaObserves && !api::isLibTorchs(C)) ||
      (GetsParameter &&
       (api::dependsOnGradients(C) || !Code.isKnownLibrary(C.Callee))))
    observe(Site);
  Stopped |= C.Callee && C.Callee->isNoReturn();

  const QualType Type = api::resultTypeOf(C);
  if (api::returnsItsSubject(C, How) && !Operands.empty())
    return Operands.front();
  if (api::joinsText(C) && llvm::none_of(C.Arguments, [](const Expr *Each) {
        const QualType Given = api::unwrap(Each)->getType();
        return Given->isAnyCharacterType() || Given->isFloatingType();
      })) {
    Value Joined{Kind::Text};
    for (const Value &Each : Operands) {
      const Value Part = resolved(Each);
      if (Part.Is != Kind::Text && Part.Is != Kind::Integer)
        return unknown({});
      Joined.Word += Part.Is == Kind::Text ? Part.Word : wordOf(Part);
    }
    return Joined;
  }
  if (llvm::is_contained({OO_EqualEqual, OO_ExclaimEqual}, C.Operator) &&
      Operands.size() == 2 && Type->isBooleanType())
    return combine(BinaryOperator::getOverloadedOpcode(C.Operator), Operands[0],
                   Operands[1]);
  if (api::listOperationOf(C) == ListOperation::Length)
    return {.Word = wordOf(Operands.front()) + ".size()"};
  const Value Made = unknown(Type);
  if (Made.Is != Kind::Object)
    return Made;
  Object &New = Result.Objects[Made.Number];
  if (How == Operation::Make ||
      (api::isLibTorchs(C) && api::kindOf(Type) == api::TypeKind::Tensor &&
       How != Operation::Gradient && How != Operation::Element))
    New.Holds = Fill::Full;
  if (GetsParameter && How != Operation::Detach && !api::endsGraph(C)) {
    New.Derived = Site;
    New.DerivedAt = Result.Steps.size();
  }
  return Made;
}

Follower::Value Follower::call(const api::Call &C) {
  if (const std::optional<api::Role> Role = roleRegisteredBy(C))
    return registerIn(C, *Role);
  if (isOnThis(C))
    return callOnThis(C);
  if (C.Receiver && C.Arguments.size() == 1 &&
      (C.Operator == OO_Equal || C.Operator == OO_PlusEqual))
    return assign(C.Receiver, C.Arguments.front(),
                  C.Operator == OO_Equal ? BO_Assign : BO_Add);
  if (std::optional<Value> Known = callOnList(C))
    return *Known;
  if (std::optional<Value> Known = callOnHandle(C))
    return *Known;
  if (std::optional<Value> Known = callOnContainer(C))
    return *Known;
  return callOther(C);
}

} // namespace clang::nntidy::migrate
