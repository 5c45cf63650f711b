#include "facts/registry/Outline.h"

#include "facts/engine/Limits.h"
#include "facts/marks/MarkedClass.h"
#include "facts/registry/ModuleFacts.h"
#include "facts/registry/Program.h"

namespace clang::nntidy::facts {

using api::Operation;
using Standing = OutlineEntry::Standing;

std::string displayName(const UserCode &Code, const CXXRecordDecl *Class) {
  if (!Class)
    return "AnyModule";
  if (!Code.isUsers(Class)) {
    StringRef Name = Class->getName();
    Name.consume_back("Impl");
    return Name.str();
  }
  PrintingPolicy Policy = Code.context().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Class->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Name;
}

static std::string displayName(const UserCode &Code, QualType Type) {
  const SmallVector<QualType, 2> Leaves = api::leavesOf(Type);
  const auto *Module = llvm::find_if(Leaves, [](QualType Leaf) {
    return api::kindOf(Leaf) == api::TypeKind::Module;
  });
  const QualType Leaf = Module == Leaves.end() ? Leaves.back() : *Module;
  return api::classOf(Leaf) ? displayName(Code, api::classOf(Leaf))
                            : Leaf.getAsString();
}

namespace {

class Outliner {
public:
  Outliner(const Program &All, const RegistrationFacts &Registration)
      : All(All), Code(All.code()) {
    for (const Member &Each : Registration.Members)
      Members[keyOf(Each.Field)] = &Each;
  }

  Outline outline(const CXXRecordDecl *Class);

private:
  OutlineEntry describe(const Trace &In, ObjectId Id, unsigned Depth) const;
  std::vector<OutlineEntry> partsOf(const Trace &In, ObjectId Id,
                                    unsigned Depth) const;
  void addMarked(const CXXRecordDecl *Class, const MarkedMember &Member);
  void addCalls(const Trace &In);
  void addUnlisted(const FieldDecl *Field);
  void add(OutlineEntry Entry, const ValueDecl *Field);

  const Program &All;
  const UserCode &Code;
  llvm::DenseMap<SourceKey, const Member *> Members;
  Outline Result;
  llvm::DenseSet<SourceKey> Listed;
};

} // namespace

OutlineEntry Outliner::describe(const Trace &In, ObjectId Id,
                                unsigned Depth) const {
  if (In[Id].Kind == Sort::Tensor)
    return {"*", "", "parameter", "Tensor"};
  OutlineEntry Entry{"*", "", "module", displayName(Code, In[Id].Class)};
  if (In[Id].Class && !Code.isUsers(In[Id].Class))
    Entry.Parts = partsOf(In, Id, Depth + 1);
  return Entry;
}

std::vector<OutlineEntry> Outliner::partsOf(const Trace &In, ObjectId Id,
                                            unsigned Depth) const {
  std::vector<OutlineEntry> Parts;
  const Item &Whole = In[Id];
  if (!api::isModuleContainer(Whole.Class) || Depth > limits::ContainerDepth)
    return Parts;
  // Positions are certain only for layers written out in the constructor call.
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Whole.Site);
  const bool InOrder =
      Made && Made->getNumArgs() == Whole.Children.size() &&
      llvm::all_of(Made->arguments(), [](const Expr *Argument) {
        return isa<CXXConstructExpr>(api::unwrap(Argument)) &&
               api::kindOf(api::pointee(Argument->getType())) ==
                   api::TypeKind::Module;
      });
  for (const ObjectId Child : Whole.Children) {
    OutlineEntry Part = describe(In, Child, Depth);
    if (InOrder)
      Part.Key = std::to_string(Parts.size());
    if (InOrder || llvm::none_of(Parts, [&](const OutlineEntry &Other) {
          return Other.Type == Part.Type;
        }))
      Parts.push_back(std::move(Part));
  }
  return Parts;
}

void Outliner::add(OutlineEntry Entry, const ValueDecl *Field) {
  if (Field) {
    Entry.Member = Field->getName();
    Listed.insert(keyOf(Field));
    if (const Member *Known = Members.lookup(keyOf(Field));
        Known && Known->IsStale)
      Entry.Status = Standing::Stale;
  }
  if (llvm::none_of(Result.Entries, [&](const OutlineEntry &Other) {
        return std::tie(Other.Key, Other.Member, Other.Type) ==
               std::tie(Entry.Key, Entry.Member, Entry.Type);
      }))
    Result.Entries.push_back(std::move(Entry));
}

void Outliner::addMarked(const CXXRecordDecl *Class,
                         const MarkedMember &Member) {
  const bool IsTensor = Member.Form.Holds == api::Shape::Leaf::Tensor;
  OutlineEntry Entry{"", "", IsTensor ? "tensor" : "module",
                     displayName(Code, Member.Form.Type)};
  if (!Member.isRegistered()) {
    Entry.Status = Member.Problem == MarkedMember::Fault::None
                       ? Standing::Ignored
                       : Standing::Unregistered;
    add(std::move(Entry), Member.Field);
    return;
  }
  Entry.Key = Member.Key;
  unsigned Levels = Member.Form.Depth;
  if (api::isKeyPattern(Entry.Key)) {
    const StringRef Hole = StringRef(Entry.Key).contains("{}") ? "{}" : "{+1}";
    Entry.Key.replace(Entry.Key.find(Hole), Hole.size(), "*");
    --Levels;
  }
  for (; Levels > 0; --Levels)
    Entry.Key += ".*";
  if (Member.Role == api::Role::Parameter)
    Entry.Role = "parameter";
  else if (Member.Role == api::Role::Buffer)
    Entry.Role = "buffer";
  else if (Member.Role == api::Role::Transient)
    Entry.Role = "transient";
  Entry.Optional = Member.Optional || Member.Form.Optional;
  Entry.Frozen = Member.Frozen;
  for (const Trace *In : All.constructionsOf(Class))
    if (const auto Cell = In->memberOfSelf(Member.Field))
      if (const Ids Held = In->leaves(In->Memory.load(*Cell));
          Held.size() == 1 && !IsTensor && (*In)[Held.front()].Class) {
        OutlineEntry Actual = describe(*In, Held.front(), 0);
        Entry.Type = Actual.Type;
        Entry.Parts = std::move(Actual.Parts);
      }
  add(std::move(Entry), Member.Field);
}

void Outliner::addCalls(const Trace &In) {
  if (!In.Self)
    return;
  const ObjectId Self = *In.Self;
  for (const Registration &Call : In.Registrations) {
    if (Call.IsGenerated || !llvm::is_contained(Call.Owners, Self))
      continue;
    for (const ObjectId Id : In.leaves(Call.Objects)) {
      if (In[Id].Origin == Birth::Empty && Call.Objects.size() > 1)
        continue;
      OutlineEntry Entry = describe(In, Id, 0);
      const auto Key = Call.Key;
      Entry.Key = Key ? Key->str() : api::patternOf(Call.Site->getArg(0));
      if (Call.How == Operation::RegisterBuffer)
        Entry.Role = "buffer";
      Entry.Frozen =
          Call.How == Operation::RegisterParameter &&
          Call.Site->getNumArgs() > 2 &&
          api::constantInteger(Call.Site->getArg(2), Code.context()) == 0;
      const FieldDecl *Home = In.homeOf(Id);
      add(std::move(Entry),
          Home && Members.contains(keyOf(Home)) ? Home : nullptr);
    }
  }
  llvm::append_range(Result.Entries, partsOf(In, Self, 0));
}

void Outliner::addUnlisted(const FieldDecl *Field) {
  const Member *Known = Members.lookup(keyOf(Field));
  if (!Known || (Listed.contains(keyOf(Field)) && !Known->isForgotten()))
    return;
  OutlineEntry Entry{"", "", "module", displayName(Code, Field->getType())};
  if (Entry.Type == "Tensor")
    Entry.Role = "tensor";
  if (api::isIgnored(Field))
    Entry.Status = Standing::Ignored;
  else if (Known->isForgotten())
    Entry.Status = Standing::Unregistered;
  else if (Known->Registered == Answer::Yes)
    Entry.Key = Known->Key.value_or("");
  else
    Entry.Status = Result.Complete && !Known->MayBeRegistered
                       ? Standing::Unneeded
                       : Standing::Unknown;
  add(std::move(Entry), Field);
}

Outline Outliner::outline(const CXXRecordDecl *Class) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const SourceLocation Where = Sources.getExpansionLoc(Class->getLocation());
  Result = {displayName(Code, Class),
            Sources.getFilename(Where).str(),
            Sources.getExpansionLineNumber(Where),
            api::generatedFunctionOf(Class) != nullptr,
            !All.hasUnseenConstructor(Class),
            {}};
  Listed.clear();
  SmallVector<const CXXRecordDecl *, 4> Lineage;
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (Code.isUsers(Each) && Each->hasDefinition())
      Lineage.insert(Lineage.begin(), Each);
    return false;
  });
  for (const CXXRecordDecl *Each : Lineage)
    if (const std::optional<MarkedClass> Marked = readMarks(Each))
      for (const MarkedMember &Member : Marked->Members)
        addMarked(Class, Member);
  for (const Trace *In : All.constructionsOf(Class))
    addCalls(*In);
  for (const CXXRecordDecl *Each : Lineage)
    for (const FieldDecl *Field : Each->fields())
      addUnlisted(Field);
  return std::move(Result);
}

std::vector<Outline> outlineModules(const Program &All,
                                    const RegistrationFacts &Registration) {
  Outliner Reader(All, Registration);
  std::vector<Outline> Outlines;
  for (const CXXRecordDecl *Class : All.code().modules())
    Outlines.push_back(Reader.outline(Class));
  return Outlines;
}

} // namespace clang::nntidy::facts
