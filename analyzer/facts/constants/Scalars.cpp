#include "facts/constants/Scalars.h"

#include "api/Values.h"

namespace clang::nntidy::facts {

bool Scalars::isTracked(const Value &Place) const {
  if (Place.Cells.size() != 1 || Place.IsElement)
    return false;
  const Cell &Each = Memory.cell(Place.Cells.front());
  if (!Each.Declaration ||
      Each.Declaration->getType().getNonReferenceType().isVolatileQualified())
    return false;
  if (!Each.Owner)
    return true;
  return !Each.Declaration->getType()->isReferenceType() &&
         !cast<RecordDecl>(Each.Declaration->getDeclContext())->isUnion() &&
         llvm::none_of(Memory.wholesOf(*Each.Owner), [&](ObjectId Id) {
           return Memory.object(Id).IsElement || Shared.contains(Id);
         });
}

/// Whether it is a member of an object whose other names are not known.
bool Scalars::isOlderThanRun(CellId Id) const {
  const std::optional<ObjectId> Owner = Memory.cell(Id).Owner;
  return Owner && Memory.object(*Owner).Origin != Birth::Built;
}

void Scalars::set(CellId Id, TermId New) {
  const Cell &Each = Memory.cell(Id);
  const auto *Variable = dyn_cast<VarDecl>(Each.Declaration);
  if (!Held.contains(Id) && (!Variable || Variable->hasGlobalStorage())) {
    unite(ByName[keyOf(Each.Declaration)], Id);
    if (Variable)
      unite(Globals, Id);
  }
  Held.set(Id, New);
}

void Scalars::create(CellId Id) {
  unite(ByName[keyOf(Memory.cell(Id).Declaration)], Id);
  Held.initialize(Id, Unborn);
  Held.set(Id, 0);
}

TermId Scalars::identityOf(const Value &Place) {
  if (!isTracked(Place))
    return 0;
  const CellId Id = Place.Cells.front();
  if (!peek(Id)) {
    const ValueDecl *Name = Memory.cell(Id).Declaration;
    const TermId Symbol = Table.symbol(Name);
    set(Id, Name->getType().getNonReferenceType()->isBooleanType()
                ? Table.truth(Symbol)
                : Symbol);
  }
  return Held[Id];
}

TermId Scalars::read(const Value &Place, QualType Type) {
  Type = Type.getNonReferenceType();
  return api::isScalar(Type) && isTracked(Place) &&
                 Code.context().hasSameUnqualifiedType(
                     Type, Memory.cell(Place.Cells.front())
                               .Declaration->getType()
                               .getNonReferenceType())
             ? identityOf(Place)
             : 0;
}

void Scalars::write(const Value &Place, TermId New) {
  // Two objects that were found, and not built, may be one.
  for (const CellId Id : Place.Cells)
    if (isOlderThanRun(Id))
      for (const CellId Twin :
           ByName.lookup(keyOf(Memory.cell(Id).Declaration)))
        if (isOlderThanRun(Twin))
          forget({Twin});
  if (!New || !isTracked(Place))
    return forget(Place.Cells);
  const CellId Id = Place.Cells.front();
  const ValueDecl *Name = Memory.cell(Id).Declaration;
  New = convert(New, Name->getType());
  if (!New || llvm::binary_search(Exposed, Id) ||
      ExposedNames.contains(keyOf(Name)))
    forget(Place.Cells);
  else
    set(Id, New);
}

void Scalars::forget(const Ids &Cells) {
  for (const CellId Id : Cells)
    if (peek(Id) && !Memory.cell(Id).Declaration->getType().isConstQualified())
      Held.set(Id, 0);
}

void Scalars::forgetMembers(const Ids &Objects) {
  for (const ObjectId Id : Memory.reachedFrom(Objects))
    for (const CellId Member : Memory.object(Id).Members)
      forget({Member});
}

void Scalars::forgetNamed(const ValueDecl *Name) {
  if (const auto Found = ByName.find(keyOf(Name)); Found != ByName.end())
    forget(Found->second);
}

void Scalars::forgetChangeable() {
  for (const CellId Id : llvm::to_vector(Held.keys()))
    if (const ValueDecl *Name = Memory.cell(Id).Declaration;
        ByName.contains(keyOf(Name)) && Code.changes().ever(Name))
      forget({Id});
}

void Scalars::expose(const Ids &Cells) {
  forget(Cells);
  for (const CellId Id : Cells)
    if (const ValueDecl *Name = Memory.cell(Id).Declaration;
        Name && api::isScalar(Name->getType()))
      unite(Exposed, Id);
}

void Scalars::exposeNamed(const ValueDecl *Name) {
  forgetNamed(Name);
  ExposedNames.insert(keyOf(Name));
}

void Scalars::forgetAliased() {
  forget(Exposed);
  for (const CellId Id : llvm::to_vector(Held.keys()))
    if (isOlderThanRun(Id))
      forget({Id});
}

void Scalars::forgetExposedCounters() {
  for (const CellId Id : Exposed)
    if (const QualType Type = Memory.cell(Id).Declaration->getType();
        Type->isIntegerType() && !Type->isBooleanType() &&
        !Type->isEnumeralType())
      forget({Id});
}

void Scalars::share(const Ids &Objects) {
  if (const Ids Structs = Memory.only(Sort::Struct, Objects); !Structs.empty())
    for (const ObjectId Id :
         Memory.only(Sort::Struct, Memory.reachedFrom(Structs)))
      Shared.insert(Id);
}

TermId Scalars::convert(TermId Id, QualType Type) {
  const Term &Each = Table[Id];
  Type = Type.getNonReferenceType();
  if (!Id || !api::isScalar(Type))
    return 0;
  if (Type->isBooleanType())
    return Table.truth(Id);
  if (!Each.isConstant())
    return api::isNullable(Type) && !Type->isPointerType() ? 0 : Id;
  if (Type->isRealFloatingType() && Each.isNumber())
    return Table.real(Type->isSpecificBuiltinType(BuiltinType::Float)
                          ? static_cast<float>(Each.Number)
                          : Each.Number);
  if (Type->isIntegralOrEnumerationType() && Each.Kind == Term::Integer) {
    const unsigned Bits = Code.context().getIntWidth(Type);
    const bool Fits = Type->isUnsignedIntegerOrEnumerationType()
                          ? Each.Whole >= 0 && llvm::isUIntN(Bits, Each.Whole)
                          : llvm::isIntN(Bits, Each.Whole);
    return Fits ? Id : 0;
  }
  if (Each.Kind == Term::Text)
    return api::isText(Type) ? Id : 0;
  return !Each.isNumber() && api::isNullable(Type) ? Id : 0;
}

} // namespace clang::nntidy::facts
