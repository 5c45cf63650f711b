// Variables, members and assignment.
#include "facts/engine/Interpreter.h"

#include "api/Storage.h"
#include "api/tensors/Wrappers.h"
#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// Whether a variable of \p Type stands for other cells and has none itself.
static bool isAlias(QualType Type) {
  const TypeKind Kind = api::kindOf(Type);
  return Type->isReferenceType() || Kind == TypeKind::Borrowed ||
         Kind == TypeKind::Iterator;
}

/// A pointer or a span whose elements hold no address themselves.
static bool isPlainPointer(QualType Type) {
  return !Type->isReferenceType() &&
         llvm::none_of(api::partsOf(Type),
                       [](QualType Part) { return api::carriesAddress(Part); });
}

Value Interpreter::read(Value Place, QualType Type) {
  if (!Place.Cells.empty())
    Place.Objects.clear();
  for (const CellId Id : Place.Cells) {
    if (Abandoned.contains(Id)) {
      blur({Id});
      Known.forget({Id});
    }
    unite(Place.Objects, Memory.load(Id));
    Memory.noteRead(Id);
  }
  Place.Term = Known.read(Place, Type);
  return Place;
}

bool Interpreter::holdsAddress(const Value &Pointer) const {
  return llvm::any_of(Pointer.Objects, [&](ObjectId Id) {
    return Memory.object(Id).Kind == Sort::Address;
  });
}

void Interpreter::bind(const ValueDecl *Variable, const Value &To,
                       const Expr *Site) {
  if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (const auto [Position, Part] : llvm::enumerate(Parts->bindings())) {
      const Expr *Binding = Part->getBinding();
      const auto *Access =
          Binding ? dyn_cast<MemberExpr>(api::unwrap(Binding)) : nullptr;
      const auto *Field =
          Access ? dyn_cast<FieldDecl>(Access->getMemberDecl()) : nullptr;
      const TermId Index = isExact()
                               ? Table.integer(static_cast<int64_t>(Position))
                               : Table.text(Part->getName());
      Value Held =
          Field ? member(To, Field) : partOf(To, Index, Part->getType());
      if (!Variable->getType()->isReferenceType())
        Held.Cells.clear();
      if (isExact() && Held.Cells.empty()) {
        Variables[Part] = {{}, {Memory.addCell(Part, std::nullopt, {})}};
        overwrite(Variables[Part], Held, Site);
        continue;
      }
      Held.Term = Held.Term ? Held.Term : Table.symbol(Part);
      Variables[Part] = std::move(Held);
    }
  const QualType Type = Variable->getType();
  // The cells of a pointer are what it points to, so it keeps its own term.
  TermId Pointer = 0;
  if (Type->isPointerType())
    Pointer = To.Term ? Known.convert(To.Term, Type) : Table.symbol(Variable);
  // An iterator, or a pointer that moves along an array, varies.
  TermId Key = To.Key;
  if (api::kindOf(Type) == TypeKind::Iterator ||
      (Type->isPointerType() && Code.changes().isStepped(Variable)))
    Key = Table.symbol(Variable);
  else if (Key && !Type->isReferenceType() && Code.changes().ever(Variable))
    Key = 0;
  if (isAlias(Type) && !To.Cells.empty() &&
      !(holdsAddress(To) && isPlainPointer(Type))) {
    Variables[Variable] = {To.Objects, To.Cells, To.IsElement, Pointer, Key};
    return;
  }
  const CellId Id = Memory.addCell(Variable, std::nullopt, {});
  const Value Own{{}, {Id}, false, Pointer, Key};
  // Where a library or a loop passes it, no copy is written out.
  if (const Ids Objects =
          To.Cells.empty() ? To.Objects : copyOf(To, Type).Objects;
      !Objects.empty())
    store(Own, Objects, Site, Heap::Update::Replace);
  if (!Type->isPointerType())
    Known.write(Own, To.Term);
  Variables[Variable] = Own;
  const auto *Declared = dyn_cast<VarDecl>(Variable);
  if (!Declared)
    return;
  if (Declared->hasLocalStorage() && !Declared->isInitCapture())
    Scopes.back().Variables.push_back(Id);
  tell(&Domain::declared, Declared, Id);
}

/// Whether \p Variable is a global behind a function, as a singleton is.
static bool isHandedOut(const VarDecl *Variable) {
  const auto *Owner = dyn_cast<FunctionDecl>(Variable->getDeclContext());
  if (!Owner || !Variable->isStaticLocal() ||
      Variable->getType().isConstQualified())
    return false;
  const QualType Returned = Owner->getReturnType();
  return !Returned->isVoidType() && !Returned->isArithmeticType() &&
         api::kindOf(Returned) != TypeKind::Tensor;
}

void Interpreter::declare(const VarDecl *Variable) {
  if (isHandedOut(Variable))
    return;
  Value Initial = initialize(Variable->getType(), Variable->getInit());
  // An earlier call may have changed it.
  if (Variable->isStaticLocal() && !Variable->getType().isConstQualified()) {
    Known.share(Initial.Objects);
    if (Code.changes().ever(Variable))
      Initial.Term = 0;
  }
  if (isLeftOpen(Variable))
    Initial.Term = 0;
  bind(Variable, Initial, Variable->getInit());
}

Value Interpreter::variable(const ValueDecl *Variable) {
  const QualType Type = Variable->getType();
  if (const auto Found = Variables.find(Variable); Found != Variables.end()) {
    Value Bound = read(Found->second, Type);
    if (Bound.Cells.empty() || Type.getNonReferenceType()->isPointerType())
      Bound.Term = Code.changes().ever(Variable) ? 0 : Found->second.Term;
    return Bound;
  }
  const auto *Global = dyn_cast<VarDecl>(Variable);
  if (!Global || !Code.isUsers(Global))
    return {};
  if (!isLeftOpen(Global)) {
    if (std::optional<Value> Fixed = fixedValueOf(Global))
      return *Fixed;
    if (Global->isConstexpr())
      return {};
  }
  const Ids Found = materialize(Type, Birth::Existing, nullptr, Global);
  GlobalCells.push_back(Memory.addCell(Variable, std::nullopt, Found));
  Variables[Variable] = {{}, {GlobalCells.back()}};
  return variable(Variable);
}

Value Interpreter::member(const Value &Base, const FieldDecl *Field) {
  // `pair.second` and the like.
  if (api::inStandardNamespace(Field) ||
      (isExact() && api::isExample(Field->getParent())))
    return partOf(Base, Table.integer(Field->getFieldIndex()),
                  Field->getType());
  // Each owner's member may hold several objects, so their number multiplies.
  if (Frames.size() > 1 && Base.Objects.size() > limits::Alternatives)
    Steps += Base.Objects.size();
  if (Base.Objects.size() > limits::Owners)
    return memberPastLimit(Base.Objects, Field);
  Value Found{.Key = Base.Key};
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
      if (Initial.empty() && !Field->getType()->isDependentType() &&
          !Code.isUsers(Field))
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
  return read(std::move(Found), Field->getType());
}

void Interpreter::collect(const Ids &Objects) {
  if (!isExact())
    Known.share(Objects);
  for (const ObjectId Id : Objects)
    Memory.object(Id).IsCollected = true;
}

void Interpreter::store(const Value &Target, const Ids &Objects,
                        const Expr *Site, Heap::Update How) {
  if (How != Heap::Update::Replace)
    for (const ObjectId Id : Objects)
      if (Object &Added = Memory.object(Id); !Added.IsElement)
        Added.IsRepeated |=
            (iteration() && Id < iteration()->FirstObject) ||
            (Added.Home && llvm::is_contained(Target.Cells, *Added.Home));
  if (How == Heap::Update::Element || How == Heap::Update::Append)
    collect(Objects);
  Known.forget(Target.Cells);
  const WriteId First = Memory.writeCount();
  for (const CellId Id : Target.Cells)
    Memory.store(Id, {Site, Objects}, How);
  tell(&Domain::stored, Store{Target, Objects, Site, How, First});
}

Value Interpreter::assign(const Expr *Site, const Expr *Target,
                          const Expr *Source) {
  Value New = evaluate(Source);
  Value Place = evaluate(Target);
  const QualType Type = Target->getType();
  if (isFollowed(Code, api::classOf(Type))) {
    // Whatever refers to the old struct now sees other members.
    Known.share(Place.Objects);
    if (Source->isLValue())
      New = copyOf(New, Type);
  }
  if (const auto *Builtin = dyn_cast<BinaryOperator>(Site))
    tell(&Domain::operated, Builtin, Place, New);
  const auto *Name = dyn_cast<DeclRefExpr>(Target->IgnoreParens());
  const bool TakesAddress =
      Name && Place.Cells.size() == 1 &&
      (holdsAddress(New) || holdsAddress(Place)) &&
      (Memory.cell(Place.Cells.front()).Declaration == Name->getDecl() ||
       Name->getDecl()->getType()->isReferenceType());
  if (Name && isAlias(Name->getType()) && !TakesAddress) {
    Value Either = New;
    Either.add(Place);
    Either.IsElement |= Either.Cells.size() > 1;
    bind(Name->getDecl(), New.Cells.empty() ? Value{Either.Objects} : Either,
         Site);
    return Either;
  }
  store(Place, New.Objects, Site,
        Place.IsElement ? Heap::Update::Element : Heap::Update::Replace);
  assignTerm(Place, New.Term, Type);
  Place.Objects = New.Objects;
  Place.Term = Known.convert(New.Term, Type);
  return Place;
}

} // namespace clang::nntidy::facts
