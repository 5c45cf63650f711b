// The mode of a model in a member, in a method that nothing here calls. It is
// known if every constructor and method leaves the model in one and the same.
#include "facts/modes/Modes.h"

namespace clang::nntidy::facts {

using api::Mode;

/// Whether all the code that can name \p Field is visible.
static bool isSealed(const UserCode &Code, const FieldDecl *Field) {
  const auto *Class = cast<CXXRecordDecl>(Field->getParent());
  if (api::isModule(Class) || Code.hasHoles(Class) ||
      Code.isNamedInHole(Field) || Field->getType()->isReferenceType() ||
      api::kindOf(api::pointee(Field->getType())) ==
          api::TypeKind::Collection ||
      Class->hasFriends() ||
      (Code.isInHeader(Class) && Field->getAccess() != AS_private))
    return false;
  return llvm::all_of(Class->decls(), [&](const Decl *Member) {
    const FunctionDecl *Method = Member->getAsFunction();
    return !Method || !Method->isUserProvided() || Method->isPureVirtual() ||
           (Code.definitionOf(Method) &&
            !Method->getDescribedFunctionTemplate());
  });
}

/// The sealed member where \p Module, or the model that it is a part of, was
/// found.
const FieldDecl *Modes::privateMemberOf(ObjectId Module) const {
  const Object &Each = Memory.object(Module);
  if (Each.Origin != Birth::Existing || Each.PartOf.size() != 1)
    return nullptr;
  if (Known.Runs.isModel(Each.PartOf.front()))
    return privateMemberOf(Each.PartOf.front());
  const auto *Field = dyn_cast_or_null<FieldDecl>(Each.Source);
  return Field && isSealed(Code, Field) ? Field : nullptr;
}

const MemberModel *Modes::knownMember(ObjectId Module) const {
  const FieldDecl *Field =
      Facts.HasAllMembers ? privateMemberOf(Module) : nullptr;
  const auto Found =
      Field ? Facts.Members.find(keyOf(Field)) : Facts.Members.end();
  return Found == Facts.Members.end() || Found->second.Always == Mode::Unknown
             ? nullptr
             : &Found->second;
}

Modes::Change Modes::firstModeOfMember(ObjectId Module) {
  const MemberModel *Member = knownMember(Module);
  const Mode Always =
      Member ? Member->Always.value_or(Mode::Unknown) : Mode::Unknown;
  if (Always == Mode::Eval)
    return {Always, Module, Member->Site};
  // A `train()` for a model that is never trained is there for the noise.
  return {Always == Mode::Train && Member->Site && !Member->IsTrained
              ? Mode::Unknown
              : Always,
          Module};
}

void Modes::skipped(const Stmt *Branch, const Expr *) {
  if (Code.may(Branch, Action::Differentiates))
    Switched.insert(Engine.function());
  // Another file may call the same method with other constants.
  if (Code.may(Branch, Action::SetsMode | Action::Unseen))
    unite(Unsettled, Memory.reachedFrom(Engine.namedIn(Branch)));
}

void Modes::describeMember(ObjectId Module, MemberModel &Into) {
  const auto Add = [&](Mode To, const Expr *Site) {
    Into.Always = sameOr<Mode::Unknown>(Into.Always.value_or(To), To);
    Into.Site = Into.Site ? Into.Site : Site;
  };
  if (!privateMemberOf(Module))
    for (const unsigned Index : latestOf(Module))
      Add(Changes[Index].To, Changes[Index].Site);
  const Ids Parts = Known.Modules.partsOf(Module);
  for (const Change &Each : Changes)
    if (Each.Site && (Known.Modules.isAmong(Each.Module, Parts) ||
                      Known.Modules.isWithin(Module, Each.Module)))
      // The constant of a `train(flag)` may be another in another file.
      Add(Each.Module == Module && !Each.HasVariableFlag ? Each.To
                                                         : Mode::Unknown,
          Each.Site);
  Into.IsLoaded |= Known.Frozen.isLoaded(Module);
  Into.IsFrozen |= Known.Frozen.isFrozen(Module) ||
                   llvm::binary_search(Opened, Module) ||
                   Known.Gradients.mode() != api::GradMode::On;
  Into.IsTrained |= !Known.Steps.updates().empty();
  for (const ObjectId Id : Memory.objects())
    if (const Object &Each = Memory.object(Id);
        llvm::is_contained(Each.PartOf, Module))
      Into.IsTrained |= Each.Kind == Sort::Tensor && Each.Site;
    // Another container may pass a mode on to it.
    else if (llvm::binary_search(Known.Modules[Id].Children, Module) ||
             (Known.Modules.log().Constructions.contains(Id) && Id != Module &&
              Known.Modules.isWithin(Module, Id)))
      Add(Mode::Unknown, nullptr);
}

void Modes::describeMembers(const Ids &Survivors) {
  // What a caller gets, or a lambda that sets a mode at some later time.
  Ids Shared = unionOf(Unsettled, Memory.only(Sort::Module, State.Result));
  unite(Shared, Memory.only(Sort::Struct, State.Result));
  for (const ObjectId Id : Memory.only(Sort::Closure, Survivors))
    if (const FunctionDecl *Body =
            Code.definitionOf(Memory.object(Id).Function);
        Body && Code.may(Body, Action::SetsMode | Action::Unseen)) {
      unite(Shared, Memory.reachedFrom({Id}));
      for (const ObjectId Holder : Memory.object(Id).Self)
        if (const CXXRecordDecl *Class = Memory.object(Holder).Class)
          for (const FieldDecl *Field : Class->fields())
            Facts.Members[keyOf(Field)].Always = Mode::Unknown;
    }
  llvm::DenseMap<ObjectId, unsigned> Homes;
  std::vector<std::pair<const FieldDecl *, ObjectId>> Held;
  for (const CellId Id : Memory.cells()) {
    const ValueDecl *Name = Memory.cell(Id).Declaration;
    const auto *Variable = dyn_cast_or_null<VarDecl>(Name);
    if (!Name ||
        (Variable && !Variable->hasGlobalStorage() &&
         !(isa<ParmVarDecl>(Name) && Name->getDeclContext() == State.Root &&
           Name->getType()->isReferenceType())))
      continue;
    for (const ObjectId Module : Memory.load(Id))
      if (Known.Runs.isModel(Module)) {
        ++Homes[Module];
        if (const auto *Field = dyn_cast<FieldDecl>(Name);
            Field && isSealed(Code, Field))
          Held.emplace_back(Field, Module);
      }
  }
  for (const auto &[Field, Module] : Held) {
    MemberModel &Into = Facts.Members[keyOf(Field)];
    describeMember(Module, Into);
    if (Homes[Module] > 1 || llvm::binary_search(Shared, Module))
      Into.Always = Mode::Unknown;
  }
}

} // namespace clang::nntidy::facts
