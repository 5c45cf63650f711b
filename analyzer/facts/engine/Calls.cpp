// Calls of the user's code, visible or not.
#include "facts/engine/Interpreter.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "facts/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

Ids Interpreter::Operands::objects() const {
  Ids All = Receiver.Objects;
  for (const Value &Argument : Arguments)
    unite(All, Argument.Objects);
  return All;
}

SmallVector<Value, 4>
Interpreter::evaluateAll(ArrayRef<const Expr *> Expressions) {
  SmallVector<Value, 4> Values;
  for (const Expr *E : Expressions) {
    Value &Added = Values.emplace_back(evaluate(E));
    Added.Text = api::constantString(E);
    if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(
            declarationIn(E->IgnoreUnlessSpelledInSource())))
      Added.Text = Variables.lookup(Parameter).Text;
  }
  return Values;
}

SmallVector<Value, 4>
Interpreter::unknownArguments(const FunctionDecl *Function) {
  SmallVector<Value, 4> Values;
  if (Function)
    for (const ParmVarDecl *Parameter : Function->parameters())
      Values.push_back({materialize(Parameter->getType(), Birth::Argument,
                                    nullptr, Parameter)});
  return Values;
}

bool Interpreter::canEnter(const FunctionDecl *Definition) const {
  return Frames.size() < MaxCallDepth && Steps < MaxSteps &&
         llvm::none_of(
             Frames,
             [&](const Frame *Caller) {
               return Definition && Caller->Function == Definition;
             });
}

Value Interpreter::enter(const FunctionDecl *Definition, Ids Self,
                         ArrayRef<Value> Arguments,
                         llvm::function_ref<void()> Prologue) {
  Frame Callee{Definition, std::move(Self), {Memory.mark()}};
  const llvm::SaveAndRestore Forwarding(
      Memory.InForward, Memory.InForward || api::isForward(Definition));
  const bool Resets = api::isReset(Definition) && Result.Self &&
                      Callee.Self == Ids{*Result.Self};
  const llvm::SaveAndRestore Resetting(Memory.InReset,
                                       Memory.InReset || Resets);
  Result.CallsReset |= Resets && !Frames.empty();
  Frames.push_back(&Callee);
  if (Definition) {
    Result.Entered.insert(keyOf(Definition));
    for (const auto [Index, Parameter] :
         llvm::enumerate(Definition->parameters())) {
      Value Given = Index < Arguments.size() ? Arguments[Index] : Value();
      if (Parameter->isParameterPack() && Index < Arguments.size())
        for (const Value &More : Arguments.drop_front(Index))
          Given.add(More);
      bind(Parameter, Given, nullptr);
      const QualType Type = Parameter->getType().getNonReferenceType();
      Variables[Parameter].Text =
          Type.isConstQualified() || Type->isPointerType() ? Given.Text
                                                           : std::nullopt;
    }
  }
  if (Prologue)
    Prologue();
  if (Definition)
    execute(Definition->getBody());
  arriveAt(Callee.Return);
  if (Frames.size() == 1 && Memory.HasWidened)
    noteLimit("a tensor may have more than the limit of " +
              Twine(Heap::MaxAlternatives) + " values");
  Frames.pop_back();
  if (Definition && !Definition->getReturnType()->isReferenceType() &&
      !Definition->getReturnType()->isPointerType())
    return {Callee.Returned.Objects};
  return Callee.Returned;
}

std::optional<Value> Interpreter::callClosures(const Ids &Closures,
                                               const FunctionDecl *Instance,
                                               ArrayRef<Value> Arguments) {
  std::optional<Value> Returned;
  for (const ObjectId Id : Closures) {
    const Object &Closure = Memory.object(Id);
    if (Closure.Kind != Sort::Closure || Closure.Origin != Birth::Built ||
        !Closure.Class)
      continue;
    const FunctionDecl *Operator = Closure.Class->getLambdaCallOperator();
    if (Instance && keyOf(Instance) == keyOf(Operator))
      Operator = Instance;
    const FunctionDecl *Definition = Code.definitionOf(Operator);
    if (!Definition || !canEnter(Definition)) {
      if (Definition)
        missesActions(Definition);
      return std::nullopt;
    }
    if (!Returned)
      Returned.emplace();
    Returned->add(enter(Definition, Closure.Self, Arguments));
  }
  return Returned;
}

Value Interpreter::call(const api::Call &C) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  if (C.Operator == OO_Equal &&
      (!Method || !Method->isUserProvided() || !Code.isUsers(Method)))
    return assign(C.Site, C.Receiver, C.Arguments.front());

  Operands Given;
  Given.Receiver = C.ImplicitThis ? Value{frame().Self} : evaluate(C.Receiver);
  if (api::needsValue(C))
    noteIfEmpty(C.Receiver, Given.Receiver, C.Receiver, /*Registers=*/false);
  Result.SetsMode |= api::modeSetBy(C, Code.context()).has_value();
  if (C.Callee && api::isRegisterMembers(C.Callee)) {
    registerMembers(C, Given.Receiver);
    return {};
  }
  if (C.Callee && C.Callee->isNoReturn()) {
    Reachable = false;
    return {};
  }
  if (Code.isKnownLibrary(C.Callee) &&
      !(C.Operator == OO_Call &&
        api::kindOf(C.Receiver ? C.Receiver->getType() : QualType()) ==
            api::TypeKind::Function))
    return callLibrary(C, Given);

  Given.Arguments = evaluateAll(C.Arguments);
  if (C.Operator == OO_Call)
    if (std::optional<Value> Returned =
            callClosures(Given.Receiver.Objects, C.Callee, Given.Arguments))
      return *Returned;
  // An operator in a template, on operands of unknown type.
  if (!C.Callee && C.Operator != OO_None && C.Operator != OO_Call) {
    Given.Receiver.IsElement |= C.Operator == OO_Subscript;
    return C.Arguments.empty() || C.Operator == OO_Subscript ? Given.Receiver
                                                             : Value();
  }

  const FunctionDecl *Definition = Code.definitionOf(C);
  if (const FunctionDecl *Override = overrideFor(C, Given.Receiver.Objects))
    Definition = Code.definitionOf(Override);
  else if (const FunctionDecl *Default = Code.definitionOf(C.Callee);
           !Definition && Default && !Code.isOverridden(C.Callee) &&
           canEnter(Default)) {
    // This body may run, or an override in another file.
    Value Returned;
    branch({[&] {
              Returned.add(
                  enter(Default, Given.Receiver.Objects, Given.Arguments));
            },
            [] {}});
    Returned.add(callUnseen(C, Given));
    return Returned;
  }
  if (!Definition)
    return callUnseen(C, Given);
  return canEnter(Definition)
             ? enter(Definition, Given.Receiver.Objects, Given.Arguments)
             : callPastLimit(C, Definition, std::move(Given));
}

/// The method that a virtual call reaches, if this run built its object.
const FunctionDecl *Interpreter::overrideFor(const api::Call &C,
                                             const Ids &Receiver) const {
  if (!C.Virtual || Receiver.size() != 1)
    return nullptr;
  const Object &Target = Memory.object(Receiver.front());
  // A factory may return any subclass.
  const auto Made = api::asCall(Target.Site);
  if (Target.Origin != Birth::Built || !Target.Class ||
      !Target.Class->hasDefinition() ||
      (Made && api::operationOf(*Made) != api::Operation::Make))
    return nullptr;
  // Under construction, the object has the class whose constructor runs.
  const CXXRecordDecl *Dynamic = Target.Class;
  for (const Frame *Caller : Frames)
    if (isa_and_nonnull<CXXConstructorDecl>(Caller->Function) &&
        Caller->Self == Receiver)
      Dynamic = cast<CXXMethodDecl>(Caller->Function)->getParent();
  const CXXMethodDecl *Override =
      cast<CXXMethodDecl>(C.Callee)->getCorrespondingMethodInClass(Dynamic);
  return Override ? Override : C.Callee;
}

void Interpreter::noteLimit(const Twine &Reason) const {
  const NamedDecl *Root = Result.Class;
  if (!Root && !Frames.empty())
    Root = Frames.front()->Function;
  if (const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Root))
    Root = Constructor->getParent();
  if (Root)
    Code.noteLimit(Root, Reason);
}

bool Interpreter::missesActions(const FunctionDecl *Definition) const {
  if (Definition && !Code.may(Definition, followedActions()))
    return false;
  // A walk over folders that calls back is of no interest to anyone.
  if (Definition && !Result.Self &&
      !Code.may(Definition, Action::UsesLibTorch | Action::MovesState))
    return true;
  const std::string Call =
      Definition ? "the call of '" + Definition->getNameAsString() + "'"
                 : "a call";
  if (Steps >= MaxSteps)
    noteLimit(Call + " comes after the limit of " + Twine(MaxSteps) + " steps");
  else if (Frames.size() >= MaxCallDepth)
    noteLimit(Call + " is past the limit of " + Twine(MaxCallDepth) +
              " nested calls");
  else
    noteLimit(Call + " is recursive");
  return true;
}

/// A function that moves no state leaves modules and structs as they are, and
/// one that does can get only at its arguments and the members that it names.
Value Interpreter::callPastLimit(const api::Call &C,
                                 const FunctionDecl *Definition,
                                 Operands Given) {
  if (missesActions(Definition)) {
    if (Code.may(Definition, followedActions() & ~Action::MovesState))
      return callUnseen(C, Given);
    for (const ObjectId Id : Given.objects()) {
      Result.SelfReachesUnseenCode |= Id == Result.Self;
      if (Id != Result.Self && !llvm::is_contained(Given.Receiver.Objects, Id))
        escape({Id});
      for (const CellId Member : Memory.object(Id).Members)
        if (Code.actions().names(Definition, Memory.cell(Member).Declaration))
          escape(Memory.load(Member));
    }
  }
  for (Value &Operand :
       llvm::concat<Value>(MutableArrayRef(Given.Receiver), Given.Arguments))
    llvm::erase_if(Operand.Objects, [&](ObjectId Id) {
      return Memory.object(Id).Kind != Sort::Tensor;
    });
  const Value Made = callUnseen(C, Given);
  // It may be a part of what was left out above.
  for (const ObjectId Id : Made.Objects)
    Memory.object(Id).Origin = Birth::Unknown;
  return Made;
}

void Interpreter::escapeMembers(const Ids &Owners) {
  Result.SelfReachesUnseenCode |=
      Result.Self && llvm::is_contained(Owners, *Result.Self);
  Ids Pending = Owners;
  llvm::DenseSet<ObjectId> Seen;
  while (!Pending.empty()) {
    const ObjectId Owner = Pending.pop_back_val();
    if (!Seen.insert(Owner).second)
      continue;
    for (const CellId Member : Memory.object(Owner).Members)
      for (const ObjectId Held : Memory.load(Member)) {
        Object &Reached = Memory.object(Held);
        Reached.Escaped |= Reached.Origin != Birth::Existing;
        Pending.push_back(Held);
      }
  }
}

void Interpreter::escape(const Ids &Objects) {
  for (const ObjectId Id : Objects) {
    Memory.object(Id).Escaped = true;
    escapeMembers(Memory.object(Id).Self);
  }
  escapeMembers(Objects);
}

void Interpreter::giveUp() {
  if (!std::exchange(GaveUp, true))
    noteLimit("its code is nested past the limit of " + Twine(MaxNesting) +
              " levels");
  Result.SelfReachesUnseenCode = true;
  for (const ObjectId Id : Memory.objects())
    Memory.object(Id).Escaped = true;
}

/// Whether code that is given this object has a registry to put others into.
bool Interpreter::offersRegistry(ObjectId Id, bool IsReceiver) const {
  const Object &Operand = Memory.object(Id);
  if (Operand.Kind == Sort::Module)
    return !Operand.Class || !api::isLayer(Operand.Class) ||
           Code.isUsers(Operand.Class);
  return Operand.Kind == Sort::Closure ||
         (Operand.Kind == Sort::Struct && IsReceiver);
}

Value Interpreter::callUnseen(const api::Call &C, const Operands &Given) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  const QualType Type = C.Site->getType();
  if (api::isForward(Method))
    return compute(Type, Given.objects(), C.Site);
  const Ids Arguments = Operands{{}, Given.Arguments}.objects();
  const bool OnObject = !C.Callee || (Method && Method->isInstance());
  Ids Reached = Arguments;
  if (OnObject && !(Method && Method->isConst()))
    unite(Reached, Given.Receiver.Objects);
  escapeMembers(Reached);

  // Registering takes an owner, and nothing is registered in itself. A callback
  // or an override may have an owner of its own.
  const bool BringsOwner =
      !C.Callee || Code.isKnownLibrary(C.Callee) || C.Virtual;
  Ids Owners;
  bool MayAlias = OnObject || C.Site->isGLValue();
  for (const ObjectId Id : Reached) {
    const Object &Operand = Memory.object(Id);
    if (offersRegistry(Id, llvm::is_contained(Given.Receiver.Objects, Id)))
      Owners.push_back(Id);
    MayAlias |= Operand.Kind == Sort::Module || Operand.Kind == Sort::Tensor;
    escapeMembers(Operand.Self);
    Memory.object(Id).Last.reset();
  }
  // An empty holder is passed to be filled.
  for (const ObjectId Id : Arguments)
    Memory.object(Id).Escaped |=
        BringsOwner || Memory.object(Id).Origin == Birth::Empty ||
        Owners.size() > (llvm::is_contained(Owners, Id) ? 1 : 0);

  const Ids Made = materialize(
      Type, MayAlias || !Owners.empty() ? Birth::Unknown : Birth::Built,
      C.Site);
  for (const ObjectId Id : Made)
    for (const ObjectId Input : Arguments)
      Memory.object(Id).Traits |= Memory.object(Input).Traits;
  return {Made};
}

void Interpreter::startFunction(const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  Ids Self;
  if (Method && Method->isInstance()) {
    const CXXRecordDecl *Class = Method->getParent();
    Self = {Memory.add({api::isModule(Class) ? Sort::Module : Sort::Struct,
                        Birth::Existing, Class})};
  }
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    runConstructor(Self.front(), Method->getParent(), Constructor,
                   unknownArguments(Function));
  else
    Result.Result = enter(Function, Self, unknownArguments(Function)).Objects;
}

Run runFunction(const UserCode &Code, const FunctionDecl *Function) {
  Run Result;
  Interpreter(Code, Result).startFunction(Function);
  return Result;
}

} // namespace clang::nntidy::facts
