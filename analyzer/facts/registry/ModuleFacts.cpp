// Weighs the evidence about each member.
#include "facts/registry/ModuleFacts.h"

#include "api/Marks.h"
#include "facts/registry/Completions.h"
#include "facts/registry/Rebindings.h"

namespace clang::nntidy::facts {

using api::State;

static bool has(Use All, Use Wanted) { return (All & Wanted) != Use::None; }

static MemberKind kindOf(const FieldDecl *Field) {
  switch (api::kindOf(api::pointee(Field->getType()))) {
  case api::TypeKind::Tensor:
    return MemberKind::Tensor;
  case api::TypeKind::Module:
  case api::TypeKind::AnyModule:
    return MemberKind::Submodule;
  default:
    return MemberKind::Container;
  }
}

static bool isSubclass(const CXXRecordDecl *Derived,
                       const CXXRecordDecl *Base) {
  return keyOf(Derived) != keyOf(Base) &&
         api::anyInHierarchy(Derived, [&](const CXXRecordDecl *Class) {
           return keyOf(Class) == keyOf(Base);
         });
}

/// Whether running code made this tensor to be trained, and not to take the
/// gradient of an input.
static bool isNewParameter(const LooseObject &Loose) {
  const Item &Tensor = Loose.object();
  if (!Tensor.has(Trait::Trainable))
    return false;
  if (!Tensor.has(Trait::FromArgument))
    return true;
  return !Loose.By->InForward && Tensor.Origin == Birth::Built &&
         llvm::none_of(Tensor.Inputs, [&](ObjectId Input) {
           return (*Loose.In)[Input].has(Trait::Trainable);
         });
}

/// Whether a loose object is a fault, given what else the member holds.
static bool counts(const LooseObject &Loose, const Evidence &About,
                   MemberKind Kind) {
  const Item &Held = Loose.object();
  const bool Accounted =
      About.HoldsRegistered || About.HoldsUncertain || About.ConstructionUnseen;
  if (!Loose.DuringConstruction)
    return (Held.Kind == Sort::Module || isNewParameter(Loose)) &&
           !About.ConstructionUnseen &&
           (Kind == MemberKind::Container || !About.HoldsUncertain);
  if (llvm::any_of(About.SettledBy, [&](const CXXRecordDecl *Class) {
        return isSubclass(Class, Loose.In->Class);
      }))
    return false;
  // A struct of settings or data may hold tensors that are no part of the
  // model.
  if (Held.Kind == Sort::Tensor && !Held.has(Trait::Trainable) &&
      api::kindOf(api::pointee(About.Field->getType())) == api::TypeKind::Other)
    return false;
  if (!Accounted)
    return true;
  // Beside a registered value, a default or a constant stands for "switched
  // off".
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Held.Site);
  const bool IsDefault =
      !Held.Site || (Construction && !Construction->getNumArgs());
  if (Loose.By->Overwritten)
    return false;
  if (Held.Kind == Sort::Module)
    return !IsDefault || !Held.Children.empty();
  return Held.has(Trait::Trainable) || Kind == MemberKind::Container;
}

/// Whether running code gives the member a value that owes nothing to the old.
static bool isScratch(const Evidence &About) {
  return llvm::any_of(About.Loose, [&](const LooseObject &Loose) {
    const Item &Held = Loose.object();
    const bool InitializesAgain =
        Held.has(Trait::Random) &&
        llvm::any_of(About.Loose, [&](const LooseObject &Other) {
          return Other.DuringConstruction && Other.By->Site == Loose.By->Site;
        });
    // It may be built on a value that the same function gave the member.
    const bool Updates = llvm::any_of(Held.Inputs, [&](ObjectId Id) {
      return (*Loose.In)[Id].Origin == Birth::Existing &&
             llvm::binary_search(Loose.By->Replaced, Id);
    });
    return !Loose.DuringConstruction && Held.Kind == Sort::Tensor &&
           !InitializesAgain && !Updates;
  });
}

static SourceLocation registeredCopyOf(const LooseObject &Loose) {
  const Trace &In = *Loose.In;
  const auto IsCopyOf = [&](ObjectId Copy, ObjectId Original) {
    if (!llvm::binary_search(In[Copy].Inputs, Original))
      return false;
    const std::optional<api::Call> C = api::asCall(In[Copy].Site);
    return !C || llvm::is_contained({api::Operation::CloneTensor,
                                     api::Operation::Transfer,
                                     api::Operation::Detach},
                                    api::operationOf(*C));
  };
  for (const Registration &Call : In.Registrations)
    for (const ObjectId Id : Call.Objects)
      if (IsCopyOf(Id, Loose.Id) || IsCopyOf(Loose.Id, Id))
        return Call.Site->getExprLoc();
  return {};
}

static bool declares(const FieldDecl *Field,
                     llvm::function_ref<bool(const FunctionDecl *)> Test) {
  return api::anyInHierarchy(
      cast<CXXRecordDecl>(Field->getParent()), [&](const CXXRecordDecl *Class) {
        return Class->hasDefinition() &&
               llvm::any_of(Class->decls(), [&](const Decl *Member) {
                 return Member->getAsFunction() &&
                        Test(Member->getAsFunction());
               });
      });
}

static bool hasUnseen(const UserCode &Code, const FieldDecl *Field,
                      llvm::function_ref<bool(const FunctionDecl *)> Test) {
  return declares(Field, [&](const FunctionDecl *Method) {
    return Test(Method) && Code.isUsers(Method) && !Method->isPureVirtual() &&
           !Code.definitionOf(Method);
  });
}

static bool isHandledByHand(const UserCode &Code, const LooseObject &Loose,
                            const Evidence &About, Use Reads) {
  const Item &Held = Loose.object();
  if (Held.Kind == Sort::Module)
    return has(Reads, Use::Returned) && api::isModuleContainer(Held.Class) &&
           !declares(About.Field, api::isForward);
  if (Held.has(Trait::Trainable | Trait::FromParameter) || About.MadeTrainable)
    return false;
  // Saying that random values need no gradient shows that they are meant to
  // stay.
  if (Held.has(Trait::Random))
    return Held.has(Trait::Fixed);
  return Held.has(Trait::Placed) || has(Reads, Use::MovedInPlace) ||
         (has(Reads, Use::ByHand) && !has(Reads, Use::Plain)) ||
         hasUnseen(Code, About.Field, api::isTransfer) ||
         hasUnseen(Code, About.Field, api::isForward);
}

static Member describe(const UserCode &Code, const Evidence &About,
                       States &Holds, Use Reads) {
  Member Result;
  Result.Field = About.Field;
  Result.Kind = kindOf(About.Field);
  Result.RegisteredEmpty = About.RegisteredEmpty;
  if (About.HoldsRegistered || (About.RegisteredLater && About.Call))
    Result.Registered = Answer::Yes;
  if (About.Call) {
    Result.Key = About.Call->Key;
    Result.Registration = About.Call->Site->getExprLoc();
  }
  Result.MayBeRegistered = About.RegisteredLater || About.HoldsUncertain;
  if (About.RegisteredLater || api::isIgnored(About.Field))
    return Result;
  // What construction leaves out of a marked class is the generator's concern.
  const bool Generated =
      api::generatedFunctionOf(cast<CXXRecordDecl>(About.Field->getParent()));

  bool AllByHand = true;
  SmallVector<const LooseObject *> Counted;
  for (const LooseObject &Loose : About.Loose) {
    const Item &Held = Loose.object();
    State Lost = Holds.lostWith(*Loose.In, Loose.Id);
    if (Held.Kind == Sort::Module)
      Lost |= About.AddedLater;
    else if (About.MadeTrainable)
      Lost = State::Parameters;
    if (Lost == State::None ||
        (Generated &&
         (Loose.DuringConstruction ||
          llvm::any_of(Loose.In->Registrations,
                       std::mem_fn(&Registration::IsGenerated)))) ||
        !counts(Loose, About, Result.Kind))
      continue;
    if (Result.Lost == State::None) {
      Result.Filled =
          Loose.By->Site ? Loose.By->Site->getExprLoc() : SourceLocation();
      if (Held.Kind == Sort::Tensor)
        Result.RegisteredCopy = registeredCopyOf(Loose);
    }
    Counted.push_back(&Loose);
    Result.Registered = Answer::No;
    Result.Lost |= Lost;
    Result.HoldsModules |= Held.Kind == Sort::Module;
    AllByHand &= isHandledByHand(Code, Loose, About, Reads);
  }
  if (Result.Registered == Answer::No) {
    Result.HandledByHand = AllByHand;
    Result.IsReassigned = has(Reads, Use::MovedInPlace) ||
                          hasUnseen(Code, About.Field, api::isForward);
    Result.IsRandom = llvm::any_of(Counted, [](const LooseObject *Loose) {
      return Loose->object().has(Trait::Random);
    });
    if (!has(Reads, Use::Listed) || Result.Lost == State::Buffers)
      Result.Completions = findCompletions(About, Counted);
    Result.IsScratch = Result.Lost == State::Buffers && !Result.HoldsModules &&
                       isScratch(About);
  }
  return Result;
}

RegistrationFacts analyseRegistration(const Program &All) {
  const UserCode &Code = All.code();
  States Holds(All);
  const EvidenceMap Members = gatherEvidence(All, Holds);

  UseMap Reads;
  for (const Trace &In : All.traces())
    for (const auto &[Key, How] : In.Reads)
      Reads[Key] |= How;
  // A class's own `to()` is there to move what it names.
  for (const FunctionDecl *Function : Code.functions())
    if (api::isTransfer(Function))
      for (const auto &[Key, About] : Members)
        if (!About.Loose.empty() && Code.actions().names(Function, About.Field))
          Reads[Key] |= Use::MovedInPlace;

  RegistrationFacts Facts;
  Facts.Rebindings = findRebindings(All, Holds, Members);
  llvm::erase_if(Facts.Rebindings, [](const Rebinding &Each) {
    return api::isIgnored(Each.Field);
  });
  llvm::DenseSet<const FieldDecl *> Stale;
  for (const Rebinding &Each : Facts.Rebindings)
    if (!Each.Part)
      Stale.insert(Each.Field);
  for (const auto &[Key, About] : Members) {
    Facts.Members.push_back(describe(Code, About, Holds, Reads.lookup(Key)));
    Facts.Members.back().IsStale = Stale.contains(About.Field);
  }
  return Facts;
}

} // namespace clang::nntidy::facts
