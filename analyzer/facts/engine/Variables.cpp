// Variables, members and assignment.
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// Whether a variable of \p Type stands for other cells and has none itself.
static bool isAlias(QualType Type) {
  const TypeKind Kind = api::kindOf(Type);
  return Type->isReferenceType() || Kind == TypeKind::Borrowed ||
         Kind == TypeKind::Iterator;
}

Value Interpreter::read(Value Place) {
  if (!Place.Cells.empty())
    Place.Objects.clear();
  for (const CellId Id : Place.Cells) {
    unite(Place.Objects, Memory.load(Id));
    Memory.noteRead(Id);
  }
  return Place;
}

void Interpreter::bind(const ValueDecl *Variable, const Value &To,
                       const Expr *Site) {
  if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (const BindingDecl *Part : Parts->bindings()) {
      const Expr *Binding = Part->getBinding();
      const auto *Access =
          Binding ? dyn_cast<MemberExpr>(api::unwrap(Binding)) : nullptr;
      const auto *Field =
          Access ? dyn_cast<FieldDecl>(Access->getMemberDecl()) : nullptr;
      Value Held =
          Field ? member(To, Field) : Value{To.Objects, To.Cells, true};
      if (!Variable->getType()->isReferenceType())
        Held.Cells.clear();
      Variables[Part] = std::move(Held);
    }
  if (isAlias(Variable->getType()) && !To.Cells.empty()) {
    Variables[Variable] = To;
    return;
  }
  const CellId Id = Memory.addCell(Variable, std::nullopt, {});
  const Value Own{{}, {Id}};
  if (!To.Objects.empty())
    store(Own, To.Objects, Site, Heap::Update::Replace);
  Variables[Variable] = Own;
  const auto *Declared = dyn_cast<VarDecl>(Variable);
  if (!Declared)
    return;
  if (Declared->hasLocalStorage() && !Declared->isInitCapture())
    Scopes.back().Variables.push_back(Id);
  tell(&Domain::declared, Declared, Id);
}

void Interpreter::declare(const VarDecl *Variable) {
  bind(Variable, initialize(Variable->getType(), Variable->getInit()),
       Variable->getInit());
}

Value Interpreter::variable(const ValueDecl *Variable) {
  if (const auto Known = Variables.find(Variable); Known != Variables.end())
    return read(Known->second);
  const auto *Global = dyn_cast<VarDecl>(Variable);
  if (!Global || Global->isConstexpr() || !Code.isUsers(Global))
    return {};
  const Ids Found =
      materialize(Global->getType(), Birth::Existing, nullptr, Global);
  return read(Variables[Variable] = {
                  {}, {Memory.addCell(Variable, std::nullopt, Found)}});
}

Value Interpreter::member(const Value &Base, const FieldDecl *Field) {
  // `pair.second` and the like.
  if (api::inStandardNamespace(Field))
    return {Base.Objects, Base.Cells, /*IsElement=*/true};
  Value Found;
  for (const ObjectId Owner : Base.Objects) {
    const Object &Whole = Memory.object(Owner);
    if (!llvm::is_contained({Sort::Module, Sort::Struct, Sort::Opaque},
                            Whole.Kind) ||
        Whole.Origin == Birth::Empty)
      continue;
    std::optional<CellId> Id = Memory.findMember(Owner, Field);
    if (!Id) {
      const Ids Initial =
          materialize(Field->getType(), Birth::Existing, nullptr, Field);
      if (Initial.empty() && !Field->getType()->isDependentType())
        continue;
      for (const ObjectId Part : Initial)
        Memory.object(Part).PartOf = {Owner};
      Id = Memory.addCell(Field, Owner, Initial);
    }
    unite(Found.Cells, *Id);
  }
  if (Found.Cells.empty())
    return {materialize(Field->getType(), Birth::Unknown, nullptr, Field)};
  Found.IsElement = Found.Cells.size() > 1;
  return read(std::move(Found));
}

void Interpreter::store(const Value &Target, const Ids &Objects,
                        const Expr *Site, Heap::Update How) {
  if (How != Heap::Update::Replace)
    for (const ObjectId Id : Objects)
      if (Object &Added = Memory.object(Id); !Added.IsElement)
        Added.IsRepeated |=
            (iteration() && Id < iteration()->FirstObject) ||
            (Added.Home && llvm::is_contained(Target.Cells, *Added.Home));
  const WriteId First = Memory.writeCount();
  for (const CellId Id : Target.Cells)
    Memory.store(Id, {Site, Objects}, How);
  tell(&Domain::stored, Store{Target, Objects, Site, How, First});
}

Value Interpreter::assign(const Expr *Site, const Expr *Target,
                          const Expr *Source) {
  const Value New = evaluate(Source);
  Value Place = evaluate(Target);
  if (const auto *Builtin = dyn_cast<BinaryOperator>(Site))
    tell(&Domain::operated, Builtin, Place, New);
  const auto *Name = dyn_cast<DeclRefExpr>(Target->IgnoreParens());
  if (Name && isAlias(Name->getType())) {
    Value Either = New;
    Either.add(Place);
    Either.IsElement |= Either.Cells.size() > 1;
    bind(Name->getDecl(), New.Cells.empty() ? Value{Either.Objects} : Either,
         Site);
    return Either;
  }
  store(Place, New.Objects, Site,
        Place.IsElement ? Heap::Update::Element : Heap::Update::Replace);
  Place.Objects = New.Objects;
  return Place;
}

} // namespace clang::nntidy::facts
