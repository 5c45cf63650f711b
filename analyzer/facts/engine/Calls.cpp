// Who handles a call, and entering the user's functions.
#include "facts/engine/Interpreter.h"

#include "facts/engine/Limits.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::TypeKind;

SourceLocation Interpreter::via() const {
  for (const Frame *Callee :
       ArrayRef(Frames).drop_front(Frames.empty() ? 0 : 1))
    if (Callee->Site)
      return Callee->Site->getExprLoc();
  return {};
}

bool Interpreter::canEnter(const FunctionDecl *Definition) const {
  if (Frames.size() >= limits::CallDepth || Nesting > limits::Nesting / 2 ||
      Steps >= limits::Steps)
    return false;
  if (isExact() && Definition && Definition->isDependentContext())
    return false;
  return !Definition || ((Steps < limits::Steps / 2 ||
                          Code.may(Definition, Options.Follows)) &&
                         llvm::none_of(Frames, [&](const Frame *Caller) {
                           return Caller->Function == Definition;
                         }));
}

void Interpreter::bindParameters(const FunctionDecl *Definition,
                                 ArrayRef<Value> Arguments) {
  for (const auto [Index, Parameter] :
       llvm::enumerate(Definition->parameters())) {
    Value Given;
    if (Index < Arguments.size())
      Given = Arguments[Index];
    // Where a library makes the call, the defaults are not written out.
    else if (Parameter->hasDefaultArg() &&
             !Parameter->hasUninstantiatedDefaultArg() &&
             !Parameter->hasUnparsedDefaultArg())
      Given = initialize(Parameter->getType(), Parameter->getDefaultArg());
    if (Parameter->isParameterPack() && Index < Arguments.size())
      for (const Value &More : Arguments.drop_front(Index + 1))
        Given.add(More);
    bind(Parameter, Given, nullptr);
  }
}

Value Interpreter::enter(const FunctionDecl *Definition, Ids Self,
                         ArrayRef<Value> Arguments, const Expr *Site,
                         llvm::function_ref<void()> Prologue) {
  if (!Reachable)
    return {};
  Frame Callee{Definition, std::move(Self), Site, exitHere()};
  Callee.Conditions = Conditions;
  // The caller's own variables, if this is a recursive call.
  SmallVector<std::pair<const ValueDecl *, Value>, 0> Outer;
  if (Definition &&
      llvm::is_contained(llvm::map_range(Frames, std::mem_fn(&Frame::Function)),
                         Definition))
    for (const auto &[Name, Bound] : Variables)
      if (Name->getDeclContext() == Definition)
        Outer.emplace_back(Name, Bound);
  Frames.push_back(&Callee);
  tell(&Domain::entered);
  if (Definition)
    State.Entered.insert(keyOf(Definition));
  inScope(nullptr, [&] {
    if (Definition)
      bindParameters(Definition, Arguments);
    if (Prologue)
      Prologue();
    execute(Definition ? Definition->getBody() : nullptr);
  });
  arriveAt(Callee.Return);
  if (Frames.size() == 1 && Memory.hasWidened())
    noteLimit("a tensor may have more than the limit of " +
              Twine(limits::Alternatives) + " values");
  tell(&Domain::leaving);
  Frames.pop_back();
  for (auto &[Name, Bound] : Outer)
    Variables[Name] = std::move(Bound);
  Value Returned = Callee.Returned.value_or(Value());
  if (Definition && !Definition->getReturnType()->isReferenceType() &&
      !Definition->getReturnType()->isPointerType())
    return {.Objects = Returned.Objects,
            .Term = Returned.Term,
            .Key = Returned.Key};
  return Returned;
}

const FunctionDecl *Interpreter::definitionFor(const api::Call &C,
                                               const Ids &Receiver) const {
  if (!C.Virtual || Receiver.size() != 1)
    return Code.definitionOf(C);
  const Object &Target = Memory.object(Receiver.front());
  // A factory may return any subclass.
  const auto Made = api::asCall(Target.Site);
  if (Target.Origin != Birth::Built || !Target.Class ||
      !Target.Class->hasDefinition() ||
      (Made && api::operationOf(*Made) != api::Operation::Make))
    return Code.definitionOf(C);
  // Under construction, the object has the class whose constructor runs.
  const CXXRecordDecl *Dynamic = Target.Class;
  for (const Frame *Caller : Frames)
    if (isa_and_nonnull<CXXConstructorDecl>(Caller->Function) &&
        Caller->Self == Receiver)
      Dynamic = cast<CXXMethodDecl>(Caller->Function)->getParent();
  const CXXMethodDecl *Override =
      cast<CXXMethodDecl>(C.Callee)->getCorrespondingMethodInClass(Dynamic);
  return Code.definitionOf(Override ? Override : C.Callee);
}

/// Whether \p C only makes its receiver hold other objects.
static bool isPlainAssignment(const UserCode &Code, const api::Call &C) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  if (C.Operator != OO_Equal ||
      (Method && Method->isUserProvided() && Code.isUsers(Method)))
    return false;
  // `w.data() = x` copies values, and `*fc = *other` a module's contents.
  const TypeKind Kind = api::kindOf(C.Receiver->getType());
  return Kind != TypeKind::Module &&
         (Kind != TypeKind::Tensor || C.Receiver->isLValue());
}

static bool isLibrarys(const UserCode &Code, const api::Call &C) {
  if (C.Operator == OO_Call && C.Receiver &&
      (api::kindOf(C.Receiver->getType()) == TypeKind::Function ||
       api::isBoundCall(C.Receiver->getType())))
    return false;
  return Code.isKnownLibrary(C.Callee) ||
         (C.Operator == OO_Equal && C.Callee && !C.Callee->isUserProvided());
}

Value Interpreter::call(const api::Call &C) {
  if (isPlainAssignment(Code, C))
    return assign(C.Site, C.Receiver, C.Arguments.front());
  if (C.Callee && C.Callee->isNoReturn()) {
    Reachable = false;
    return {};
  }
  Invocation Call{{C.ImplicitThis ? Value{frame().Self} : evaluate(C.Receiver),
                   evaluateAll(C.Arguments), C.Arguments},
                  C,
                  api::operationOf(C)};
  if (!isLibrarys(Code, C))
    Call.Through = Invocation::Users;
  tell(&Domain::calling, Call);
  if (Call.Through == Invocation::Library) {
    Call.Result = isExact() ? callLibraryExactly(Call) : callLibrary(Call);
    Call.Result.Term = termOfLibraryCall(Call);
    forgetAfterLibraryCall(Call);
  } else if (Call.Through == Invocation::Users) {
    Call.Result = callUsers(Call);
  }
  tell(&Domain::called, Call);
  return std::move(Call.Result);
}

void Interpreter::announce(const api::Call &Within, api::Operation How,
                           Operands Given) {
  Invocation Call{std::move(Given), Within, How};
  Call.standIn();
  tell(&Domain::calling, Call);
  tell(&Domain::called, Call);
}

Value Interpreter::callUsers(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const Value &Receiver = Call.Receiver;
  if (const Hole *Does = Code.holeAt(C.Site))
    return callHole(Call, *Does);
  if (C.Operator == OO_Call)
    if (std::optional<Value> Returned =
            callClosures(Receiver.Objects, Call.Arguments, C.Site, C.Callee))
      return *Returned;
  // An operator in a template, on operands of unknown type.
  if (!C.Callee && C.Operator != OO_None && C.Operator != OO_Call)
    return C.Arguments.empty() || C.Operator == OO_Subscript
               ? Value{Receiver.Objects, Receiver.Cells,
                       Receiver.IsElement || C.Operator == OO_Subscript}
               : Value();

  const FunctionDecl *Definition = definitionFor(C, Receiver.Objects);
  if (Definition && canEnter(Definition, Receiver.Objects))
    return enter(Definition, Receiver.Objects, Call.Arguments, C.Site);
  if (Definition)
    return callPastLimit({Call, C.Site, C.Callee, &C, Definition});
  return C.Virtual ? callVirtual(Call)
                   : callUnseen({Call, C.Site, C.Callee, &C});
}

/// Runs each body that may be the one, as a branch. Where the class of an
/// object is not known, an override that is not visible may run too.
Value Interpreter::callVirtual(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  llvm::MapVector<const FunctionDecl *, Ids> Bodies;
  Ids Objects = Call.Receiver.Objects;
  llvm::erase_if(Objects, [&](ObjectId Id) {
    return Memory.object(Id).Origin == Birth::Empty;
  });
  for (const ObjectId Id : Objects)
    Bodies[definitionFor(C, {Id})].push_back(Id);
  bool IsOpen = Bodies.empty() || Bodies.contains(nullptr);
  if (IsOpen && Code.isUsers(C.Callee)) {
    const Ids Unknown = Bodies.lookup(nullptr);
    Bodies.try_emplace(Code.definitionOf(C.Callee), Unknown);
    for (const CXXMethodDecl *Override : Code.overridersOf(C.Callee))
      Bodies.try_emplace(Code.definitionOf(Override), Unknown);
  }
  Bodies.remove_if([&](const auto &Body) {
    const bool IsLeft = !Body.first || !canEnter(Body.first);
    IsOpen |= IsLeft;
    return IsLeft;
  });
  // Whatever they compute would be joined with what is not known.
  if (IsOpen && isExact())
    Bodies.clear();
  std::optional<Value> Returned;
  auto *Next = Bodies.begin();
  const auto Enter = [&] {
    addTo(Returned, enter(Next->first, Next->second, Call.Arguments, C.Site));
    ++Next;
  };
  const auto Skip = [] {};
  SmallVector<llvm::function_ref<void()>, 2> Alternatives(Bodies.size(), Enter);
  if (IsOpen)
    Alternatives.push_back(Skip);
  if (!Bodies.empty()) {
    const llvm::SaveAndRestore Guessing(Guesses,
                                        Guesses + (Alternatives.size() > 1));
    branch(Alternatives);
  }
  if (IsOpen)
    addTo(Returned, callUnseen({Call, C.Site, C.Callee, &C}));
  return Returned.value_or(Value());
}

} // namespace clang::nntidy::facts
