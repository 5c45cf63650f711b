// What `clone()` makes of a module, which it copies and then resets.
#include "facts/registry/Faults.h"

#include "facts/Syntax.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

using api::Operation;

bool isResetAgain(const UserCode &Code, const CXXRecordDecl *Class) {
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Function) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
    return !(Constructor && keyOf(Constructor->getParent()) == keyOf(Class)) &&
           anyCall(Function->getBody(), [&](const api::Call &C) {
             return api::isReset(C.Callee) &&
                    api::isSameOrSubclass(Class, C.calleeClass());
           });
  });
}

/// A copy constructor that does not name \p Field gives it a value of its own.
static bool isCopied(const UserCode &Code, const CXXRecordDecl *Class,
                     const FieldDecl *Field) {
  return llvm::none_of(Class->ctors(), [&](const CXXConstructorDecl *Each) {
    const FunctionDecl *Copy =
        Each->isCopyConstructor() && Each->isUserProvided()
            ? Code.definitionOf(Each)
            : nullptr;
    return Copy && !Code.actions().names(Copy, Field);
  });
}

static bool losesStateInClone(const Trace &In, States &Holds, ObjectId Id) {
  const Item &Child = In[Id];
  const UserCode &Code = Holds.program().code();
  return Child.Kind == Sort::Module && Child.Origin == Birth::Built &&
         Child.Class && Code.isUsers(Child.Class) &&
         !Code.isBroken(Child.Class) && !api::isCloneable(Child.Class) &&
         api::has(Holds.heldBy(In, Id), api::State::Parameters);
}

/// Whether the numbers that \p Site appends are read as a whole. A table that
/// is only indexed gives the same values, and a test of its size may fill it
/// once.
static bool keepsGrowing(const UserCode &Code, const FieldDecl *Field,
                         const Expr *Site) {
  const References &Names = Code.references();
  const FunctionDecl *Filler = Path(Code, Site->getExprLoc()).function();
  bool IsReadWhole = false;
  for (const References::Reference &Each : Names.to(Field)) {
    const std::optional<api::Call> C = Names.callOn(Each.Site);
    if (C && llvm::is_contained({"size", "empty"}, C->Name) &&
        (Each.In == Filler || api::isReset(Each.In)) &&
        Each.Site->getBeginLoc() < Site->getEndLoc())
      return false;
    IsReadWhole |= !C || llvm::is_contained({"size", "begin", "end"}, C->Name);
  }
  return IsReadWhole && !Code.isNamedInHole(Field) &&
         llvm::all_of(api::partsOf(Field->getType()),
                      [](QualType Part) { return Part->isArithmeticType(); });
}

/// Whether all that `reset()` does is visible, though the rest of its class may
/// not be.
static bool isResetVisible(const UserCode &Code, const CXXRecordDecl *Class) {
  return llvm::any_of(Class->methods(), [&](const CXXMethodDecl *Method) {
    const FunctionDecl *Reset =
        api::isReset(Method) ? Code.definitionOf(Method) : nullptr;
    return Reset && !Code.hasHoles(Reset) && !Code.may(Reset, Action::Unseen);
  });
}

/// With \p IsWhole false, some of the construction is not visible.
static void readReset(const Program &All, const Trace &In, States &Holds,
                      bool IsWhole, std::vector<BadReset> &Found) {
  using Cause = BadReset::Cause;
  SmallVector<const Registration *> Inside, Outside;
  for (const Registration &Call : In.Registrations)
    if (In.Self && llvm::is_contained(Call.Owners, *In.Self) &&
        Call.How != Operation::ReplaceModule)
      (Call.InReset ? Inside : Outside).push_back(&Call);
  // A constructor may repeat what `reset()` does, and never call it.
  for (const Registration *Call : Outside)
    if (IsWhole && llvm::none_of(Inside, [&](const Registration *Other) {
          return Other->Key == Call->Key && !In.CallsReset;
        })) {
      Found.push_back(
          {Cause::RegistersOutside, In.Class,
           Call->Objects.empty() ? nullptr : In.homeOf(Call->Objects.back()),
           Call->Site->getExprLoc()});
      return;
    }
  if (IsWhole && !In.CallsReset && Outside.empty() && !Inside.empty() &&
      !isResetAgain(All.code(), In.Class)) {
    const FunctionDecl *Constructor = All.code().definitionOf(In.Root);
    Found.push_back(
        {Cause::NeverCalled, In.Class, nullptr,
         Constructor ? Constructor->getLocation() : In.Class->getLocation()});
    return;
  }
  for (const Registration *Call : Inside) {
    Ids Held = In.leaves(Call->Objects);
    llvm::erase_if(Held,
                   [&](ObjectId Id) { return In[Id].Origin == Birth::Empty; });
    const FieldDecl *Field = Held.empty() ? nullptr : In.homeOf(Held.front());
    if (Field && isCopied(All.code(), In.Class, Field) &&
        llvm::all_of(Held, [&](ObjectId Id) {
          return !In[Id].MadeInReset && In[Id].Origin != Birth::Existing &&
                 In[Id].Origin != Birth::Unknown &&
                 Holds.heldBy(In, Id) != api::State::None;
        }))
      Found.push_back(
          {Cause::NotRebuilt, In.Class, Field, Call->Site->getExprLoc()});
    else if (Held.size() == 1 && losesStateInClone(In, Holds, Held.front()))
      Found.push_back({Cause::ChildNotCloneable, In.Class, Field,
                       Call->Site->getExprLoc()});
  }
  for (const auto &[Id, Site] : In.GrownInReset) {
    const Cell &Member = In.Memory.cell(Id);
    if (!Site || Member.Owner != In.Self)
      continue;
    const auto *Field = cast<FieldDecl>(Member.Declaration);
    if (llvm::any_of(In.leaves(In.Memory.load(Id)), [&](ObjectId Held) {
          return In.Registered.contains(Held) && In[Held].MadeInReset;
        }))
      Found.push_back({Cause::NotCleared, In.Class, Field, Site->getExprLoc()});
    else if ((In.CallsReset || In.GrownOutsideReset.contains(Site)) &&
             !In.Class->hasUserDeclaredCopyConstructor() &&
             keepsGrowing(All.code(), Field, Site))
      Found.push_back(
          {Cause::KeepsGrowing, In.Class, Field, Site->getExprLoc()});
  }
}

std::vector<BadReset> findBadResets(const Program &All) {
  std::vector<BadReset> Found;
  States Holds(All);
  for (const Trace &In : All.traces())
    if (In.Self && api::clonesByReset(In.Class) && !In.Class->isAbstract())
      if (const bool IsWhole =
              !In.SelfReachesUnseenCode && !All.code().hasHoles(In.Class);
          IsWhole || isResetVisible(All.code(), In.Class))
        readReset(All, In, Holds, IsWhole, Found);
  return Found;
}

} // namespace clang::nntidy::facts
