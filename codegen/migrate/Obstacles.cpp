#include "codegen/migrate/Obstacles.h"

#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "codegen/migrate/Cloning.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Rewrite.h"
#include "driver/Paths.h"
#include "driver/project/CMake.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/Faults.h"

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
      (api::derivesFromCloneable(Class) ||
       llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
         return api::canHoldState(Field->getType());
       })))
    return Refusal{Class->getLocation(),
                   "it inherits constructors, which would not call its "
                   "register_members()"};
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
    return Refusal{Class->getLocation(),
                   "no path could be followed to the end of its constructor"};
  return Found;
}

static bool listsParameters(const Expr *E) {
  return !E->getType().isNull() &&
         api::isParameterContainer(api::classOf(api::pointee(E->getType())));
}

static bool asksForGradients(const api::Call &C) {
  return api::operationOf(C) == api::Operation::RequireGradients &&
         (written(C.Arguments).empty() ||
          api::constantInteger(C.Arguments.back(), C.Callee->getASTContext()) ==
              1);
}

/// Whether \p S gives a `ParameterList` or a `ParameterDict` tensors that are
/// not seen to require gradients, or gets one from elsewhere.
static bool mayAddUntrained(const Stmt *S) {
  const auto *E = dyn_cast<Expr>(S);
  if (!E)
    return false;
  if (const std::optional<api::Call> C = api::asCall(S)) {
    if (!api::isLibTorchs(*C))
      return listsParameters(E) || llvm::any_of(C->Arguments, listsParameters);
    return api::operationOf(*C) == api::Operation::AddChild &&
           api::isParameterContainer(C->calleeClass()) &&
           !facts::anyCall(S, asksForGradients);
  }
  if (!listsParameters(E))
    return false;
  const auto Arguments = constructionOf(E);
  if (!Arguments)
    return isa_and_nonnull<ParmVarDecl>(nameIn(E));
  return llvm::any_of(*Arguments, [](const Expr *Each) {
    return !listsParameters(Each) && !api::isNull(Each->getType()) &&
           !facts::anyCall(Each, asksForGradients);
  });
}

/// `register_members()` makes the tensors of those two require gradients.
static Refused findUntrainedElement(const CXXRecordDecl *Class,
                                    const Construction &Built,
                                    const Layout &Members) {
  if (llvm::none_of(Members.Slots, [](const Slot &Each) {
        return listsParameters(Each.Site->getArg(1));
      }))
    return std::nullopt;
  Refused Found;
  const auto Examine = [&](const Stmt *S) {
    if (!Found && mayAddUntrained(S))
      Found = {S->getBeginLoc(),
               "a tensor from here may not require gradients, "
               "and register_members() would make it"};
  };
  for (const FieldDecl *Field : Class->fields())
    facts::forEachStatement(Field->getInClassInitializer(), Examine);
  for (const FunctionDecl *Function : Built.Builders)
    facts::forEachStatement(Function, Examine);
  return Found;
}

/// What `nntidy check` reports now, and would no longer see.
static Refused findFault(facts::Unit &Facts, const CXXRecordDecl *Class,
                         const Construction &Built, const Layout &Members) {
  const auto IsLeftOut = [&](const ValueDecl *Member) {
    return llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
      return facts::keyOf(Field) == facts::keyOf(Member) &&
             !Members.slotOf(Field) && !api::isIgnored(Field);
    });
  };
  const auto Fault = [](SourceLocation Site, const Twine &What,
                        StringRef Cure = "mend that first") {
    return Refusal{Site,
                   (What + ", which 'nntidy check' reports; " + Cure).str()};
  };
  for (const facts::Member &Each : Facts.registration().Members) {
    const SourceLocation Site = Each.Field->getLocation();
    if (Each.IsStale && IsLeftOut(Each.Field))
      return Fault(Site, quoted(Each.Field) +
                             " gets another value after it is registered");
    if (Each.isForgotten() && IsLeftOut(Each.Field))
      return Fault(Site, quoted(Each.Field) + " is not registered",
                   "register it, or mark it NNTIDY_IGNORE");
  }
  for (const facts::EmptyHolder &Each :
       facts::findEmptyHolders(Facts.program()))
    if (IsLeftOut(Each.Holder))
      return Fault(Each.Use,
                   quoted(Each.Holder) + " is used while it is empty");
  for (const facts::SharedLayer &Each :
       facts::findSharedLayers(Facts.program()))
    for (const auto &[Site, In] : Built.Sites)
      if (Site->getExprLoc() == Each.Site)
        return Fault(Each.Site, "this is registered under two keys");
  return std::nullopt;
}

Refused findObstacleInMembers(facts::Unit &Facts, const CXXRecordDecl *Class,
                              const Construction &Built,
                              const Layout &Members) {
  if (Refused Why = findFault(Facts, Class, Built, Members))
    return Why;
  if (Refused Why = findUntrainedElement(Class, Built, Members))
    return Why;
  return api::anyInHierarchy(Class, api::isCloneableBase)
             ? findObstacleToCloning(Facts.code(), Class, Built, Members)
             : std::nullopt;
}

} // namespace clang::nntidy::migrate
