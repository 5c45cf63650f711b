#include "codegen/migrate/Cloning.h"

#include "api/Keys.h"
#include "api/Layers.h"
#include "api/Runtime.h"
#include "api/Shapes.h"
#include "api/Types.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::migrate {

const CXXRecordDecl *unclonableIn(QualType Type) {
  for (const QualType Leaf : api::leavesOf(Type))
    if (const CXXRecordDecl *Class = api::classOf(Leaf);
        api::isModule(Class) && !api::derivesFromCloneable(Class))
      return Class;
  return nullptr;
}

/// Whether \p Field only gives second names to what is registered.
static bool isAlias(const FieldDecl *Field, const Construction &Built) {
  return llvm::all_of(Built.Endings, [&](const Ending &End) {
    const auto Held = End.Members.lookup(Field).Held;
    return Held && llvm::all_of(*Held, [&](size_t Each) {
             const Object &Own = End.Objects[Each];
             return Own.Holds == Object::Fill::Empty ||
                    llvm::any_of(End.Registry, [&](const Entry &Call) {
                      return Call.Held == Each || Call.Held == Own.Container;
                    });
           });
  });
}

/// Whether \p S may keep `this`; or a member's value, in a lambda of a class
/// that \p KeepsFunction.
static bool bindsToObject(const Stmt *S, bool KeepsFunction) {
  if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
    return llvm::any_of(Lambda->captures(), [&](const LambdaCapture &Each) {
      return KeepsFunction || Each.capturesThis();
    });
  const std::optional<api::Call> C = api::asCall(S);
  if (C ? api::isLibTorchs(*C)
        : !isa<CXXConstructExpr, BinaryOperator>(S) || isThis(cast<Expr>(S)))
    return false;
  return llvm::any_of(S->children(), [](const Stmt *Operand) {
    return isThis(cast<Expr>(Operand));
  });
}

SmallVector<const FieldDecl *> resetBy(const facts::UserCode &Code,
                                       const CXXRecordDecl *Class,
                                       const Construction &Built) {
  llvm::SmallSetVector<const ValueDecl *, 4> Changed;
  for (const FunctionDecl *Function : Built.Builders)
    if (!isa<CXXConstructorDecl>(Function))
      Changed.set_union(changedIn(Code, Function->getBody()));
  SmallVector<const FieldDecl *> Found;
  for (const FieldDecl *Field : Class->fields())
    if (Changed.contains(Field) &&
        api::shapeOf(Field->getType()).Holds != api::Shape::Leaf::Module)
      Found.push_back(Field);
  return Found;
}

Refused findObstacleToCloning(const facts::UserCode &Code,
                              const CXXRecordDecl *Class,
                              const Construction &Built,
                              const Layout &Members) {
  for (const FieldDecl *Field : resetBy(Code, Class, Built))
    if (const QualType Type = api::shapeOf(Field->getType()).Type;
        !api::canHoldState(Type) &&
        (Type->isPointerType() || api::kindOf(Type) == api::TypeKind::Handle))
      return Refusal{Field->getLocation(),
                     "a clone would share what reset() puts into " +
                         quoted(Field)};
  bool KeepsFunction = false;
  for (const FieldDecl *Field : Class->fields()) {
    const QualType Type = Field->getType();
    const api::Shape Form = api::shapeOf(Type);
    const CXXRecordDecl *Layer = api::classOf(api::pointee(Form.Type));
    KeepsFunction |= api::kindOf(Form.Type) == api::TypeKind::Function;
    if (const CXXRecordDecl *Held = unclonableIn(Type))
      return Refusal{Field->getLocation(), quoted(Held) +
                                               " is no Cloneable, so clone() "
                                               "would throw for " +
                                               quoted(Field)};
    if (!Members.slotOf(Field) && api::canHoldState(Type) &&
        Form.Holds != api::Shape::Leaf::Tensor &&
        !(Form.isSupported() && isAlias(Field, Built)) &&
        !(api::isLayer(Layer) && api::stateOfLayer(Layer) == api::State::None))
      return Refusal{Field->getLocation(), "a clone would share " +
                                               quoted(Field) +
                                               ", which is not registered"};
  }
  Refused Found;
  for (const FunctionDecl *Function : Built.Builders) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
        Constructor && Constructor->isCopyOrMoveConstructor())
      return Refusal{Function->getLocation(),
                     "clone() would run this copy constructor"};
    facts::forEachStatement(Function, [&](const Stmt *S) {
      if (const auto C = api::asCall(S); !Found && C && api::addsHook(*C))
        Found = {S->getBeginLoc(), "a clone would not have this hook"};
      if (!Found && bindsToObject(S, KeepsFunction))
        Found = {S->getBeginLoc(),
                 "in a clone, this would still refer to the original"};
    });
  }
  return Found;
}

} // namespace clang::nntidy::migrate
