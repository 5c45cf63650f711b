#include "facts/registry/Rebindings.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {
namespace {

class Finder {
public:
  Finder(const Program &All, States &State, const EvidenceMap &Members)
      : All(All), State(State), Members(Members) {}

  std::vector<Rebinding> find();

private:
  const Evidence *about(const ValueDecl *Field) const;
  const FieldDecl *memberAmong(const Trace &In, const Ids &Cells) const;
  bool wasRegistered(const Trace &In, CellId Id, ObjectId Old) const;
  bool isOutsideRegistry(const Trace &In, const Cell &Member,
                         const Assignment &By, ObjectId New) const;
  bool recomputes(const Trace &In, const Assignment &By) const;
  void readAssignments(const Trace &In, CellId Id);
  void judgeTargets();
  void readReplacement(const Trace &In, const Registration &Call);
  void add(Rebinding::Cause How, const FieldDecl *Field, const FieldDecl *Part,
           const Expr *Site, const Registration *Call);

  const Program &All;
  States &State;
  const EvidenceMap &Members;
  std::vector<Rebinding> Found;
  /// Assignments that some forward makes to recompute a weight.
  llvm::DenseSet<SourceLocation> Recomputed;
};

} // namespace

const Evidence *Finder::about(const ValueDecl *Field) const {
  const auto Entry = Field ? Members.find(keyOf(Field)) : Members.end();
  return Entry == Members.end() ? nullptr : &Entry->second;
}

const FieldDecl *Finder::memberAmong(const Trace &In, const Ids &Cells) const {
  for (const CellId Id : Cells)
    if (const Evidence *About = about(In.Memory.cell(Id).Declaration))
      return About->Field;
  return nullptr;
}

void Finder::add(Rebinding::Cause How, const FieldDecl *Field,
                 const FieldDecl *Part, const Expr *Site,
                 const Registration *Call) {
  if (const Evidence *About = about(Field); About && About->RegisteredEmpty)
    return;
  Found.push_back({How, Field, Part, Site->getExprLoc(),
                   Call ? Call->Site->getExprLoc() : SourceLocation(),
                   Call ? Call->Key : std::nullopt});
}

bool Finder::wasRegistered(const Trace &In, CellId Id, ObjectId Old) const {
  const ValueDecl *Field = In.Memory.cell(Id).Declaration;
  if (In[Old].Origin != Birth::Existing)
    return In.Registered.contains(Old) && In[Old].Home == Id;
  if (!In[Old].Source || keyOf(In[Old].Source) != keyOf(Field))
    return false;
  const Evidence *About = about(Field);
  return About ? About->IsHome || In.Registered.contains(Old)
               : api::inTorchNamespace(Field) && !All.code().isUsers(Field);
}

bool Finder::isOutsideRegistry(const Trace &In, const Cell &Member,
                               const Assignment &By, ObjectId New) const {
  const Item &Value = In[New];
  if (Value.Origin == Birth::Empty || In.Uncertain.contains(New) ||
      llvm::binary_search(By.Replaced, New) || !Member.Owner)
    return false;
  const Item &Owner = In[*Member.Owner];
  if (!In.Registered.contains(New) && Value.Origin != Birth::Existing)
    return true;
  // It is another member's object, and nothing put it under this one's name.
  const FieldDecl *Home = In.homeOf(New);
  const bool Borrowed =
      Value.Home ? &In.Memory.cell(*Value.Home) != &Member : Home != nullptr;
  if (!Borrowed)
    return false;
  const bool Replaces = llvm::any_of(In.Registrations, [&](const auto &Call) {
    return llvm::is_contained(Call.Objects, New) &&
           (Call.How == api::Operation::ReplaceModule ||
            Value.Origin == Birth::Existing);
  });
  // Members that trade objects keep all of them in use.
  const bool Traded = llvm::any_of(Owner.Members, [&](CellId Other) {
    return &In.Memory.cell(Other) != &Member &&
           intersect(In.Memory.load(Other), By.Replaced);
  });
  return !Replaces && !Traded;
}

/// Whether \p By computes a weight, for one forward, from other
/// parameters.
bool Finder::recomputes(const Trace &In, const Assignment &By) const {
  const auto MayBeParameter = [&](ObjectId Id) {
    if (In[Id].Origin != Birth::Existing)
      return In[Id].has(Trait::FromParameter);
    const Evidence *About = about(In[Id].Source);
    return !About ||
           (About->Call ? About->Call->How == api::Operation::RegisterParameter
                        : About->HoldsUncertain || About->ConstructionUnseen);
  };
  return By.InForward && llvm::all_of(By.Objects, [&](ObjectId New) {
           return In[New].Origin == Birth::Built &&
                  !intersect(In[New].Inputs, By.Replaced) &&
                  llvm::any_of(In[New].Inputs, MayBeParameter);
         });
}

/// Whether a branch that excludes \p By registers the member's first value, as
/// in `if (tied) b = a; else b = register_module("b", ...);`.
static bool isAlternative(const Trace &In, CellId Member,
                          const Assignment &By) {
  return llvm::any_of(In.Memory.latest(Member), [&](WriteId Id) {
    const Assignment &Other = In.write(Id);
    return &Other != &By && !intersect(Other.Objects, By.Replaced) &&
           anyCall(Other.Site, [](const api::Call &C) {
             return llvm::is_contained({api::Operation::RegisterModule,
                                        api::Operation::RegisterParameter,
                                        api::Operation::RegisterBuffer},
                                       api::operationOf(C));
           });
  });
}

/// Whether \p By is in an `operator=` that copies the registry too.
static bool followsRegistry(const UserCode &Code, const Assignment &By) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(
      By.Site ? Path(Code, By.Site->getExprLoc()).function() : nullptr);
  return Method && Method->getOverloadedOperator() == OO_Equal &&
         anyCall(Method->getBody(), [](const api::Call &C) {
           return C.Callee && C.Callee->getOverloadedOperator() == OO_Equal &&
                  api::isModule(C.calleeClass());
         });
}

void Finder::readAssignments(const Trace &In, CellId Id) {
  const Cell &Member = In.Memory.cell(Id);
  if (!Member.Owner || In[*Member.Owner].Kind != Sort::Module)
    return;
  for (const WriteId Each : In.Memory.latest(Id)) {
    const Assignment &By = In.write(Each);
    const auto *Old = llvm::find_if(By.Replaced, [&](ObjectId Held) {
      return wasRegistered(In, Id, Held);
    });
    const Ids New = In.leaves(By.Objects);
    if (Old == By.Replaced.end() || New.empty() || !By.Site ||
        !llvm::all_of(New,
                      [&](ObjectId Held) {
                        return isOutsideRegistry(In, Member, By, Held);
                      }) ||
        isAlternative(In, Id, By) || followsRegistry(All.code(), By))
      continue;
    if (In[*Old].Kind == Sort::Module &&
        (State.heldBy(In, *Old) | State.heldBy(In, New.front())) ==
            api::State::None)
      continue;
    if (In[*Old].Kind == Sort::Tensor && recomputes(In, By)) {
      Recomputed.insert(By.Site->getExprLoc());
      continue;
    }
    if (const Evidence *About = about(Member.Declaration)) {
      add(Rebinding::Cause::Assigned, About->Field, nullptr, By.Site,
          About->Call);
    } else if (!All.code().isUsers(Member.Declaration) &&
               // Nobody reads the registry of a layer that is itself left out.
               !(In.Self && In[*Member.Owner].Home &&
                 In[*Member.Owner].Origin == Birth::Built &&
                 In.Uncertain.contains(*Member.Owner) &&
                 !In[*Member.Owner].Escaped &&
                 !In.Registered.contains(*Member.Owner))) {
      const Evidence *Layer = about(In.homeOf(*Member.Owner));
      add(Rebinding::Cause::Assigned, Layer ? Layer->Field : nullptr,
          cast<FieldDecl>(Member.Declaration), By.Site, nullptr);
    }
  }
}

void Finder::readReplacement(const Trace &In, const Registration &Call) {
  if (Call.Owners.size() != 1 || intersect(Call.Objects, In.Result) ||
      llvm::any_of(Call.Objects, [&](ObjectId Id) { return In[Id].Escaped; }))
    return;
  const ObjectId Owner = Call.Owners.front();
  // A container runs the layers in a list of its own.
  if (api::isModuleContainer(In[Owner].Class) &&
      !All.code().isUsers(In[Owner].Class)) {
    add(Rebinding::Cause::ReplacedOutside, memberAmong(In, Call.OwnerCells),
        nullptr, Call.Site, nullptr);
    return;
  }
  Ids Replacements;
  for (const Registration *Other : In.ByKey.lookup(Call.Key.value_or("")))
    if (Other->How == Call.How)
      unite(Replacements, Other->Objects);
  api::anyInHierarchy(In[Owner].Class, [&](const CXXRecordDecl *Class) {
    if (!Class->hasDefinition())
      return false;
    for (const FieldDecl *Field : Class->fields()) {
      const Evidence *About = about(Field);
      if (!About || !About->Call || !Call.Key || About->Call->Key != Call.Key)
        continue;
      const std::optional<CellId> Id = In.Memory.findMember(Owner, Field);
      const Ids Held = Id ? In.leaves(In.Memory.load(*Id)) : Ids();
      if (!intersect(Held, Replacements) &&
          llvm::none_of(
              Held, [&](ObjectId Each) { return In.Uncertain.contains(Each); }))
        add(Rebinding::Cause::ReplacedOutside, About->Field, nullptr, Call.Site,
            About->Call);
    }
    return false;
  });
}

void Finder::judgeTargets() {
  llvm::DenseSet<SourceLocation> OverUnregistered;
  for (const Trace &In : All.traces())
    for (const WriteId Id : llvm::seq(In.Memory.writeCount()))
      if (const Assignment &By = In.write(Id);
          By.Site &&
          (By.Previous.empty() || llvm::any_of(By.Previous, [&](ObjectId Old) {
             return In[Old].Origin != Birth::Existing &&
                    (In[Old].Origin == Birth::Empty ||
                     !In.Registered.contains(Old));
           })))
        OverUnregistered.insert(By.Site->getExprLoc());
  for (Rebinding &Each : Found) {
    if (Each.How != Rebinding::Cause::Assigned ||
        OverUnregistered.contains(Each.Site))
      continue;
    if (Each.Part) {
      Each.IsAlwaysRegistered = api::isAlwaysDefined(Each.Part);
    } else if (const Evidence *About = about(Each.Field);
               About && About->Call) {
      Each.IsAlwaysRegistered = !About->MayBeEmpty && !About->EntryVaries &&
                                !About->ConstructionUnseen;
      Each.IsBuffer = About->Call->How == api::Operation::RegisterBuffer;
    }
  }
}

/// A constructor that did not parse may run \p In before it registers anything.
static bool isDoubtful(const UserCode &Code, const Trace &In,
                       const FieldDecl *Field) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(In.Root);
  return (Field && Code.isNamedInHole(Field)) ||
         (In.Root && Code.isCalledFromHole(In.Root)) ||
         (Method && Code.isBroken(Method->getParent()));
}

std::vector<Rebinding> Finder::find() {
  for (const Trace &In : All.traces()) {
    const size_t Earlier = Found.size();
    for (const CellId Id : In.Memory.cells())
      readAssignments(In, Id);
    for (const Registration &Call : In.Registrations)
      if (Call.How == api::Operation::ReplaceModule)
        readReplacement(In, Call);
    for (const auto &[Copy, Lost] : In.LostWrites)
      add(Rebinding::Cause::AssignedToCopy, memberAmong(In, Lost.OwnerCells),
          nullptr, Lost.Site, nullptr);
    for (Rebinding &Each : llvm::drop_begin(Found, Earlier))
      Each.IsDoubtful = isDoubtful(All.code(), In, Each.Field);
  }
  const SourceManager &Sources = All.code().context().getSourceManager();
  llvm::stable_sort(Found, [&](const Rebinding &A, const Rebinding &B) {
    return A.Site != B.Site &&
           Sources.isBeforeInTranslationUnit(A.Site, B.Site);
  });
  llvm::DenseSet<SourceKey> Seen;
  llvm::erase_if(Found, [&](const Rebinding &Each) {
    return Recomputed.contains(Each.Site) ||
           !Seen.insert(Each.Field ? keyOf(Each.Field)
                                   : Each.Site.getRawEncoding())
                .second;
  });
  judgeTargets();
  return std::move(Found);
}

std::vector<Rebinding> findRebindings(const Program &All, States &State,
                                      const EvidenceMap &Members) {
  return Finder(All, State, Members).find();
}

} // namespace clang::nntidy::facts
