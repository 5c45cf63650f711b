#include "codegen/migrate/Survey.h"

#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "codegen/migrate/Cloning.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Keys.h"
#include "codegen/migrate/Obstacles.h"
#include "codegen/migrate/Rewrite.h"
#include "codegen/migrate/Uses.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/Outline.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy::migrate {
namespace {

class Surveyor {
public:
  Surveyor(facts::Unit &Facts, Places &Where, const CXXRecordDecl *Class)
      : Facts(Facts), Code(Facts.code()), Where(Where), Class(Class) {}

  Move survey();

private:
  Refused plan();
  const Slot *findIntegralSlot() const;
  void addAssumptionsOfClone();
  void addAssumptions();
  Refused addAssumptionsOfHelpers();
  void addConstructors();

  facts::Unit &Facts;
  const facts::UserCode &Code;
  Places &Where;
  const CXXRecordDecl *Class;
  Construction Built;
  Layout Members;
  Move Result;
};

} // namespace

/// A tensor that seems to hold integers or bools; null if there is none.
const Slot *Surveyor::findIntegralSlot() const {
  for (const Slot &Each : Members.Slots) {
    if (Each.Role == api::Role::Module)
      continue;
    bool Found =
        api::looksIntegral(Each.Site->getArg(1)) ||
        (Each.Field && api::looksIntegral(Each.Field->getInClassInitializer()));
    for (const FunctionDecl *Function : Built.Builders)
      facts::forEachStatement(Function, [&](const Stmt *S) {
        const std::optional<api::Call> C = api::asCall(S);
        Found |= Each.Field && C && C->Operator == OO_Equal && C->Receiver &&
                 nameIn(C->Receiver) == Each.Field &&
                 api::looksIntegral(C->Arguments.front());
      });
    if (Found)
      return &Each;
  }
  return nullptr;
}

void Surveyor::addAssumptionsOfClone() {
  for (const FieldDecl *Field : resetBy(Code, Class, Built)) {
    const std::string Reason = quoted(Field) +
                               " changes here, and a clone would keep that, "
                               "where reset() now starts it anew";
    Result.Assumptions.push_back(
        {Use::Kind::Changes, Where.idOf(Field), Reason});
    if (!Members.slotOf(Field))
      Result.Assumptions.push_back(
          {Use::Kind::Writes, Where.idOf(Field), Reason});
  }
  if (libraryBaseOf(Class))
    Result.Notes.push_back(Where.messageAt(
        Class->getLocation(),
        "clone() of " + quoted(Class) +
            " now copies it and draws fewer random numbers, so a seeded run "
            "differs after a clone"));
}

void Surveyor::addAssumptions() {
  Result.Assumptions.push_back(
      {Use::Kind::Registers, Result.Class,
       "it registers here, which no constructor leads to"});
  Result.Assumptions.push_back(
      {Use::Kind::Clones, Result.Class,
       "it is no Cloneable, so the clone() of this owner would throw"});
  if (Result.IsCloneable)
    addAssumptionsOfClone();
  if (const Slot *Integers = findIntegralSlot())
    Result.Assumptions.push_back(
        {Use::Kind::Converts, "",
         "this may convert '" + Integers->Name +
             "' to floating point, which nntidy::Module does not"});
  for (const Slot &Each : Members.Slots)
    if (Each.StartsNull)
      Result.Assumptions.push_back(
          {Use::Kind::Inspects, Where.idOf(Each.Field),
           "'" + Each.Name +
               "' is registered on some paths only. It would have to be null "
               "on the others, and is used here"});
}

/// A method such as `add_block()` registers no more once the class has moved,
/// so nothing but a constructor may call it.
Refused Surveyor::addAssumptionsOfHelpers() {
  llvm::SetVector<const FunctionDecl *> Changed;
  for (const auto &[Site, In] : Built.Sites)
    Changed.insert(In);
  for (const Step &Anchor : Members.Anchors)
    Changed.insert(Anchor.In);
  for (size_t Next = 0; Next < Changed.size(); ++Next) {
    const FunctionDecl *Helper = Changed[Next];
    if (!Helper || isa<CXXConstructorDecl>(Helper))
      continue;
    for (const FunctionDecl *Caller : Built.Builders)
      if (facts::anyCall(Caller->getBody(), [&](const api::Call &C) {
            return C.Callee && facts::keyOf(C.Callee) == facts::keyOf(Helper);
          }))
        Changed.insert(Caller);
    if (Code.isCalledFromHole(Helper))
      return Refusal{Helper->getLocation(),
                     "code that does not compile may call " + quoted(Helper)};
    // A call through a base leads here too.
    for (SmallVector<const CXXMethodDecl *> Names{cast<CXXMethodDecl>(Helper)};
         !Names.empty();) {
      const CXXMethodDecl *Name = Names.pop_back_val();
      llvm::append_range(Names, Name->getCanonicalDecl()->overridden_methods());
      Result.Assumptions.push_back(
          {Use::Kind::Calls, Where.idOf(Name),
           quoted(Helper) + " registers, and is called here, outside its "
                            "construction"});
    }
    if (Helper->getAccess() != AS_private && !api::isReset(Helper))
      Result.Notes.push_back(Where.messageAt(
          Helper->getLocation(),
          quoted(Helper) +
              " registers nothing now, so only a constructor may call it"));
  }
  return std::nullopt;
}

void Surveyor::addConstructors() {
  for (const CXXConstructorDecl *Each : Members.Placeholders)
    Result.Placeholders.push_back(Where.idOf(Each));
  const auto AddDefault = [&] {
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (const CXXRecordDecl *Own = api::classOf(Base.getType());
          api::isModule(Own) && Code.isUsers(Own))
        for (const CXXConstructorDecl *Each : Own->ctors())
          if (Each->isDefaultConstructor())
            Result.BaseConstructors.push_back(Where.idOf(Each));
  };
  for (const CXXConstructorDecl *Each : constructorsToFollow(Code, Class)) {
    if (llvm::is_contained(Members.Placeholders, Each))
      continue;
    const auto *Definition =
        cast_or_null<CXXConstructorDecl>(Code.definitionOf(Each));
    if (!Definition || Definition->getNumCtorInitializers() == 0)
      AddDefault();
    else
      for (const CXXCtorInitializer *Given : Definition->inits())
        if (const auto *Made =
                dyn_cast<CXXConstructExpr>(api::unwrap(Given->getInit()));
            Made && Given->isBaseInitializer() &&
            Code.isUsers(Made->getConstructor()))
          Result.BaseConstructors.push_back(Where.idOf(Made->getConstructor()));
  }
}

static bool overlap(std::vector<report::Edit> Edits) {
  llvm::sort(Edits);
  return std::ranges::adjacent_find(Edits, [](const auto &A, const auto &B) {
           return A.File == B.File && A.Offset + A.Length > B.Offset;
         }) != Edits.end();
}

Refused Surveyor::plan() {
  checks::Fix Edits(Code, "");
  Refused Why = findObstacleInClass(Code, Class);
  const auto Then = [&](const auto &Stage) {
    if (!Why)
      Why = Stage();
  };
  Then([&] { return followConstruction(Code, Class, Built); });
  Then([&] { return findObstacleInBuilders(Code, Class, Built); });
  Then([&] { return findSlots(Code, Class, Built, Members); });
  Then([&] { return findAnchors(Built, Members); });
  Then([&] { return findObstacleInMembers(Facts, Class, Built, Members); });
  Then([&] { return rewriteClass(Code, Class, Built, Members, Edits); });
  Then([&] { return rewriteConstruction(Code, Class, Built, Members, Edits); });
  Then([&] { return addAssumptionsOfHelpers(); });
  if (Why)
    return Why;
  Result.Edits = Where.editsOf(Edits);
  if (Result.Edits.empty() || overlap(Result.Edits))
    return Refusal{Class->getLocation(),
                   "an edit would fall into a macro, or into another edit"};
  addAssumptions();
  addConstructors();
  return std::nullopt;
}

Move Surveyor::survey() {
  Result.Class = Where.idOf(Class);
  Result.At =
      Where.messageAt(Class->getLocation(), facts::displayName(Code, Class));
  Result.NeedsInline =
      Class->isLocalClass() ||
      llvm::sys::fs::is_symlink_file(
          Code.context().getSourceManager().getFilename(Class->getLocation()));
  Result.IsCloneable = api::anyInHierarchy(Class, api::isCloneableBase);
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXRecordDecl *Own = api::classOf(Base.getType());
        api::isModule(Own) && !api::anyInHierarchy(Own, api::isRuntimes) &&
        Code.isUsers(Own))
      Result.Base = Where.idOf(Own);
  if (const Refused Why = plan()) {
    Result.leave(Where.messageAt(Why->Site, Why->Reason));
    if (Why->IsUnseen)
      Result.Outcome = Move::Verdict::Unseen;
  }
  Result.Spans.push_back(Where.spanOf(Class));
  for (const FunctionDecl *Each : Built.Builders) {
    Result.Builders.push_back(Where.idOf(Each));
    if (cast<CXXMethodDecl>(Each)->getParent() == Class)
      Result.Spans.push_back(Where.spanOf(Each));
  }
  return std::move(Result);
}

Survey survey(facts::Unit &Facts) {
  const facts::UserCode &Code = Facts.code();
  Places Where(Code);
  Survey Result{
      {}, findUses(Code, Where), findRespellings(Code, Where), readKeys(Facts)};
  llvm::DenseSet<const CXXRecordDecl *> Seen;
  for (const CXXRecordDecl *Class : Code.modules())
    if (!api::generatedFunctionOf(Class) &&
        Seen.insert(asWritten(Class)).second)
      Result.Moves.push_back(Surveyor(Facts, Where, asWritten(Class)).survey());
  return Result;
}

} // namespace clang::nntidy::migrate
