// How objects come to be.
#include "facts/engine/Interpreter.h"

#include "api/Autograd.h"
#include "api/Runtime.h"
#include "api/Storage.h"
#include "api/Threads.h"
#include "api/tensors/Wrappers.h"

namespace clang::nntidy::facts {

using api::TypeKind;

bool isFollowed(const UserCode &Code, const CXXRecordDecl *Class) {
  return Class && Class->hasDefinition() && !Class->isLambda() &&
         Code.isUsers(Class);
}

SmallVector<const Expr *, 4> argumentsOf(const Expr *Initializer) {
  SmallVector<const Expr *, 4> Arguments;
  for (const Stmt *Child : Initializer->children())
    if (const auto *Argument = dyn_cast_or_null<Expr>(Child))
      Arguments.push_back(Argument);
  return Arguments;
}

Ids Interpreter::materialize(QualType Type, Birth Origin, const Expr *Site,
                             const ValueDecl *Source) {
  if (isExact() && api::isSnapshot(api::pointee(Type)))
    return {Memory.add({Sort::Snapshot, Origin, nullptr, Site, Source})};
  Ids Made;
  for (const QualType Leaf : api::leavesOf(Type)) {
    Object New{Sort::Struct, Origin, api::classOf(Leaf), Site, Source};
    New.IsElement = api::kindOf(api::pointee(Type)) == TypeKind::Collection;
    switch (api::kindOf(Leaf)) {
    case TypeKind::Tensor:
      New.Kind = Sort::Tensor;
      break;
    case TypeKind::AnyModule:
      New.Class = nullptr;
      [[fallthrough]];
    case TypeKind::Module:
      New.Kind = Sort::Module;
      break;
    case TypeKind::Placement:
      New.Kind = Sort::Options;
      break;
    case TypeKind::Function:
      New.Kind = Sort::Closure;
      New.Class = nullptr;
      break;
    default:
      if (api::isOpaque(Leaf))
        New.Kind = Sort::Opaque;
      else if (!isFollowed(Code, New.Class) && !api::isScriptModule(New.Class))
        continue;
    }
    Made.push_back(Memory.add(std::move(New)));
  }
  return Made;
}

Value Interpreter::compute(QualType Type, const Expr *Site) {
  bool HoldsTensor = false;
  for (const QualType Leaf : api::leavesOf(Type)) {
    const TypeKind Kind = api::kindOf(Leaf);
    if (Kind == TypeKind::Placement || Kind == TypeKind::Options)
      return {{Memory.add({Sort::Options, Birth::Built, nullptr, Site})}};
    HoldsTensor |= Kind == TypeKind::Tensor ||
                   api::runtimePartOf(Leaf) == api::RuntimePart::Mean;
  }
  if (HoldsTensor)
    return {{Memory.add({Sort::Tensor, Birth::Built, nullptr, Site})}};
  return {materialize(Type, Birth::Unknown, Site)};
}

Value Interpreter::initialize(QualType Type, const Expr *Initializer) {
  if (!Initializer)
    return Type->isReferenceType() ? Value()
                                   : construct(Type, nullptr, {}, nullptr);
  const Expr *E = api::unwrap(Initializer);
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->isSemanticForm() && List->getNumInits() == 1 &&
      !List->isTypeDependent() && List->isTransparent())
    return evaluate(List->getInit(0));
  if (!isa<CXXConstructExpr, InitListExpr, ParenListExpr, CXXParenListInitExpr>(
          E))
    return evaluate(Initializer);
  const auto *Construction = dyn_cast<CXXConstructExpr>(E);
  // In a template, a list has no type of its own.
  const bool Typed =
      Construction || (!E->getType().isNull() && !E->getType()->isVoidType() &&
                       !E->isTypeDependent());
  const auto Written = argumentsOf(E);
  return construct(Typed ? E->getType() : Type,
                   Construction ? Construction->getConstructor() : nullptr,
                   {{}, evaluateAll(Written), Written}, E);
}

/// Whether the arguments give a handle its value, and are not for the
/// constructor of a new one.
static bool passesValue(QualType Held, ArrayRef<const Expr *> Arguments) {
  return Arguments.size() == 1 &&
         api::givesValue(Held, Arguments.front()->getType());
}

Value Interpreter::defaultElement(QualType Collection, const Expr *Site) {
  const SmallVector<QualType, 2> Parts = api::partsOf(Collection);
  return Parts.size() == 1 && !api::isMap(Collection)
             ? Value{construct(Parts.front(), nullptr, {}, Site).Objects}
             : Value();
}

/// Whether the arguments are those of `vector<T>(n)`.
static bool isOnlyCount(ArrayRef<const Expr *> Arguments) {
  return !Arguments.empty() && !Arguments.front()->getType().isNull() &&
         Arguments.front()->getType()->isIntegerType() &&
         (Arguments.size() == 1 || Arguments[1]->isDefaultArgument());
}

/// `vector<T>(n, x)`, `resize(n, x)` and `assign(n, x)` hold one object n
/// times.
void Interpreter::noteCopies(const Operands &Given, const Ids &Objects) {
  if (Given.Written.size() > 1 && isOnlyCount(Given.Written.take_front(1)) &&
      !isOnlyCount(Given.Written))
    for (const ObjectId Id : Objects)
      Memory.object(Id).IsRepeated = true;
}

Value Interpreter::construct(QualType Type,
                             const CXXConstructorDecl *Constructor,
                             const Operands &Given, const Expr *Site) {
  if (api::isHolder(Type) && !passesValue(api::pointee(Type), Given.Written))
    return construct(api::pointee(Type) == Type.getNonReferenceType()
                         ? QualType()
                         : api::pointee(Type),
                     nullptr, Given, Site);
  Creation New{Given, Type, Site,
               Constructor
                   ? Constructor->isCopyOrMoveConstructor()
                   : api::classOf(Type) && passesValue(Type, Given.Written)};
  New.Result = build(New, Constructor);
  New.Result.Term = termOfConstruction(New);
  if (Given.Arguments.size() == 1 && New.Result.Objects == Given.objects())
    New.Result.Key = Given.Arguments.front().Key;
  tell(&Domain::constructed, New);
  return New.Result;
}

Value Interpreter::build(const Creation &New,
                         const CXXConstructorDecl *Constructor) {
  const CXXRecordDecl *Class = api::classOf(New.Type);
  const Ids Given = New.objects();
  const auto Add = [&](Sort Kind) {
    return Memory.add({Kind, Birth::Built, Class, New.Site});
  };
  switch (api::kindOf(New.Type)) {
  case TypeKind::Module: {
    if (New.IsCopy && !Given.empty())
      return {Given};
    const ObjectId Built = Add(Sort::Module);
    if (isExact())
      tell(&Domain::building, Built);
    constructModule(Built, Constructor, New);
    return {{Built}};
  }
  case TypeKind::Collection:
    if (isExact())
      return {};
    // The copy has the same array.
    if (New.IsCopy && api::isInitializerList(New.Type))
      return New.Arguments.front();
    if (Given.empty() && (api::isArray(New.Type) ? New.Written.empty()
                                                 : isOnlyCount(New.Written)))
      return defaultElement(New.Type, New.Site);
    noteCopies(New, Given);
    collect(Given);
    return {Given};
  case TypeKind::Tensor:
  case TypeKind::Handle:
  case TypeKind::AnyModule:
    shareCopies(New);
    return {Given.empty() ? materialize(New.Type, Birth::Empty, New.Site)
                          : Given};
  case TypeKind::Borrowed:
  case TypeKind::Iterator:
    return New.Arguments.size() == 1 ? New.Arguments.front() : Value{Given};
  case TypeKind::Placement:
  case TypeKind::Options:
    return compute(New.Type, New.Site);
  default:
    break;
  }
  if (api::isScriptModule(Class) && Given.empty())
    return {materialize(New.Type, Birth::Unknown, New.Site)};
  if (New.IsCopy)
    return {New.Written.front()->isLValue() ? copyOf({Given}, New.Type).Objects
                                            : Given};
  if (api::isThread(New.Type))
    startThread(New.Type, New.Arguments, New.Site);
  if (api::isOpaque(New.Type)) {
    const ObjectId Built = Add(Sort::Opaque);
    Memory.object(Built).Captured = Given;
    return {{Built}};
  }
  if (!isFollowed(Code, Class)) {
    if (Class && !api::inStandardNamespace(Class) &&
        !api::inTorchNamespace(Class))
      forgetOperands(New, /*KeepsModules=*/true);
    shareCopies(New);
    return {Given};
  }
  const ObjectId Built = Add(Sort::Struct);
  constructAs(Built, Class, Constructor, New, New.Site);
  return {{Built}};
}

} // namespace clang::nntidy::facts
