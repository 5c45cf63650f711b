#include "codegen/migrate/Obstacles.h"

#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "api/Shapes.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Rewrite.h"
#include "driver/Paths.h"
#include "driver/project/CMake.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::migrate {

static Refused findObstacleInText(const facts::UserCode &Code, const Decl *D) {
  const SourceManager &Sources = Code.context().getSourceManager();
  if (D->getLocation().isMacroID() || D->getEndLoc().isMacroID())
    return Refusal{D->getLocation(), "a macro writes this part of it"};
  const StringRef File = Sources.getFilename(D->getLocation());
  if (driver::isCudaFile(File) || !driver::headerMadeFrom(File).empty())
    return Refusal{D->getLocation(),
                   "a CUDA file or a header's template is not rewritten"};
  if (Code.conditionals().within(D->getSourceRange()))
    return Refusal{D->getLocation(),
                   "an #if stands in this part of it, and the other branch "
                   "cannot be checked"};
  return std::nullopt;
}

Refused findObstacleInClass(const facts::UserCode &Code,
                            const CXXRecordDecl *Class) {
  if (Code.isBroken(Class) ||
      llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
        return Field->isInvalidDecl() || Code.mayRegisterInHole(Field);
      }))
    return Refusal{Class->getLocation(), "it does not compile"};
  if (!Class->getIdentifier())
    return Refusal{Class->getLocation(), "it has no name"};
  unsigned Modules = 0;
  for (const CXXBaseSpecifier &Base : Class->bases()) {
    const CXXRecordDecl *Own = api::classOf(Base.getType());
    if (!api::isModule(Own))
      continue;
    if (++Modules > 1 || Base.isVirtual() ||
        Base.getAccessSpecifier() != AS_public)
      return Refusal{Base.getBeginLoc(),
                     "it needs one public base that is a module, and is not "
                     "virtual"};
    if (!Code.isUsers(Own) && !api::isRuntimes(Own) &&
        &Base != libraryBaseOf(Class))
      return Refusal{Base.getBeginLoc(), "it derives from the library's " +
                                             quoted(Own) +
                                             ", which is no nntidy::Module"};
  }
  if (Class->hasInheritedConstructor() &&
      llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
        return api::canHoldState(Field->getType());
      }))
    return Refusal{Class->getLocation(),
                   "it inherits constructors, which cannot register its "
                   "members"};
  return findObstacleInText(Code, Class);
}

Refused findObstacleInBuilders(const facts::UserCode &Code,
                               const CXXRecordDecl *Class,
                               const Construction &Built) {
  const SourceManager &Sources = Code.context().getSourceManager();
  Refused Found;
  const auto FindUnreached = [&](const Stmt *S) {
    if (const std::optional<api::Call> C = api::asCall(S);
        !Found && C && roleRegisteredBy(*C) && !Built.Sites.contains(C->Site))
      Found = {Sources.getExpansionLoc(C->Site->getExprLoc()),
               "no path that was followed reaches this call"};
  };
  for (const FieldDecl *Field : Class->fields())
    facts::forEachStatement(Field->getInClassInitializer(), FindUnreached);
  for (const FunctionDecl *Function : Built.Builders) {
    if (Code.hasHoles(Function))
      return Refusal{Function->getLocation(),
                     "this part of it does not compile"};
    if (Refused Why = findObstacleInText(Code, Function))
      return Why;
    facts::forEachStatement(Function, FindUnreached);
  }
  if (!Found && Built.Endings.empty())
    return Refusal{Class->getLocation(), "its constructor always throws"};
  return Found;
}

const CXXRecordDecl *unclonableIn(QualType Type) {
  for (const QualType Leaf : api::leavesOf(Type))
    if (const CXXRecordDecl *Class = api::classOf(Leaf);
        api::isModule(Class) &&
        !api::anyInHierarchy(Class, [](const CXXRecordDecl *Base) {
          return api::nameOf(Base) == "Cloneable";
        }))
      return Class;
  return nullptr;
}

/// Whether \p Field only gives second names to what is registered.
static bool isAlias(const FieldDecl *Field, const Construction &Built) {
  return llvm::all_of(Built.Endings, [&](const Ending &End) {
    const auto Held = End.Members.lookup(Field).Held;
    return Held && llvm::all_of(*Held, [&](size_t Each) {
             return End.Objects[Each].Holds == Object::Fill::Empty ||
                    llvm::is_contained(
                        llvm::map_range(End.Registry,
                                        std::mem_fn(&Entry::Held)),
                        Each);
           });
  });
}

/// Whether \p S may keep `this`; or a member's value, in a lambda of a class
/// that
/// \p KeepsFunction.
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

/// LibTorch's `clone()` ran `reset()` on the copy. The runtime's copies each
/// member, so whatever `reset()` tied to the new object would stay with the
/// old.
static Refused findObstacleToCloning(const CXXRecordDecl *Class,
                                     const Construction &Built,
                                     const Layout &Members) {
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
      if (!Found && bindsToObject(S, KeepsFunction))
        Found = {S->getBeginLoc(),
                 "in a clone, this would still refer to the original"};
    });
  }
  return Found;
}

/// `register_members()` makes the tensors of a `ParameterList` or a
/// `ParameterDict` require gradients.
static Refused findUntrainedElement(const Construction &Built,
                                    const Layout &Members) {
  if (llvm::none_of(Members.Slots, [](const Slot &Each) {
        return api::isParameterContainer(
            api::classOf(api::pointee(Each.Site->getArg(1)->getType())));
      }))
    return std::nullopt;
  const auto AsksForGradients = [](const api::Call &C) {
    return api::operationOf(C) == api::Operation::RequireGradients &&
           (written(C.Arguments).empty() ||
            api::constantInteger(C.Arguments.back(),
                                 C.Callee->getASTContext()) == 1);
  };
  Refused Found;
  for (const FunctionDecl *Function : Built.Builders)
    facts::forEachStatement(Function, [&](const Stmt *S) {
      const std::optional<api::Call> C = api::asCall(S);
      if (!Found && C && api::operationOf(*C) == api::Operation::AddChild &&
          api::isParameterContainer(C->calleeClass()) &&
          !facts::anyCall(S, AsksForGradients))
        Found = {S->getBeginLoc(), "this tensor may not require gradients, and "
                                   "register_members() would make it"};
    });
  return Found;
}

Refused findObstacleInMembers(facts::Unit &Facts, const CXXRecordDecl *Class,
                              const Construction &Built,
                              const Layout &Members) {
  for (const FieldDecl *Field : Class->fields())
    for (const facts::Member &Each : Facts.registration().Members)
      if (facts::keyOf(Each.Field) == facts::keyOf(Field) &&
          (Each.isForgotten() || Each.IsStale) && !Members.slotOf(Field) &&
          !api::isIgnored(Field))
        return Refusal{Field->getLocation(),
                       quoted(Field) +
                           " is not registered, which 'nntidy check' reports; "
                           "register it, or mark it NNTIDY_IGNORE"};
  if (Refused Why = findUntrainedElement(Built, Members))
    return Why;
  return api::anyInHierarchy(Class, api::isCloneableBase)
             ? findObstacleToCloning(Class, Built, Members)
             : std::nullopt;
}

} // namespace clang::nntidy::migrate
