// Where a run begins, and what is left at its end.
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

SmallVector<Value, 4>
Interpreter::unknownArguments(const FunctionDecl *Function) {
  SmallVector<Value, 4> Values;
  if (Function)
    for (const ParmVarDecl *Parameter : Function->parameters())
      Values.push_back({materialize(Parameter->getType(), Birth::Argument,
                                    nullptr, Parameter)});
  return Values;
}

/// The class of `this` in \p Function. A lambda has that of the code around it.
static const CXXRecordDecl *classOfThis(const DeclContext *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!Method)
    return dyn_cast<CXXRecordDecl>(Function);
  if (Method->getParent()->isLambda())
    return classOfThis(Method->getParent()->getDeclContext());
  return Method->isInstance() ? Method->getParent() : nullptr;
}

static Sort sortOf(const CXXRecordDecl *Class) {
  if (api::isModule(Class))
    return Sort::Module;
  return api::isOpaque(api::typeOf(Class)) ? Sort::Opaque : Sort::Struct;
}

void Interpreter::runFunction(const FunctionDecl *Function) {
  State.Root = Function;
  const CXXRecordDecl *Class = classOfThis(Function);
  const Ids Self =
      Class ? Ids{Memory.add({sortOf(Class), Birth::Existing, Class})} : Ids();
  const Operands Given{{}, unknownArguments(Function)};
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    runConstructor(Self.front(), Class, Constructor, Given, nullptr);
  else
    State.Result = enter(Function, Self, Given.Arguments, nullptr).Objects;
}

ObjectId Interpreter::runConstruction(const CXXRecordDecl *Class,
                                      const CXXConstructorDecl *Constructor,
                                      ArrayRef<Value> Arguments) {
  const ObjectId Self = Memory.add({sortOf(Class), Birth::Built, Class});
  State.Root = Constructor;
  State.Class = Class;
  State.Self = Self;
  if (isExact() && api::isModule(Class))
    tell(&Domain::building, Self);
  runConstructor(Self, Class, Constructor,
                 {{}, SmallVector<Value, 4>(Arguments)}, nullptr);
  return Self;
}

void Interpreter::runMethod(const FunctionDecl *Method, ObjectId Self) {
  enter(Method, {Self}, unknownArguments(Method), nullptr);
}

Ids Interpreter::survivors() const {
  Ids Found = State.Result;
  if (State.Self)
    Found.push_back(*State.Self);
  for (const CellId Id : Memory.cells()) {
    const Cell &Each = Memory.cell(Id);
    const auto *Variable = dyn_cast_or_null<VarDecl>(Each.Declaration);
    const bool IsCallers = isa_and_nonnull<ParmVarDecl>(Variable) &&
                           Variable->getDeclContext() == State.Root &&
                           (Variable->getType()->isReferenceType() ||
                            Variable->getType()->isPointerType());
    if (IsCallers || (Variable && Variable->hasGlobalStorage()) ||
        (Each.Owner && Memory.object(*Each.Owner).Origin != Birth::Built))
      Found.append(Memory.load(Id));
  }
  for (const ObjectId Id : Memory.objects())
    if (const FunctionDecl *Function = Memory.object(Id).Function;
        Function && !State.Entered.contains(keyOf(Function)))
      Found.push_back(Id);
  return Memory.reachedFrom(Found);
}

void Interpreter::finish() {
  if (!GaveUp)
    tell(&Domain::finish, survivors());
}

} // namespace clang::nntidy::facts
