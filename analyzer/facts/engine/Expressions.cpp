// Variables, members and assignment.
#include "facts/engine/Interpreter.h"

#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::TypeKind;

void Value::add(const Value &Other) {
  unite(Objects, Other.Objects);
  unite(Cells, Other.Cells);
  IsElement |= Other.IsElement;
}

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
    Result.LostWrites.erase(Id);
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
  const CellId Own = Memory.addCell(Variable, std::nullopt, {});
  if (!To.Objects.empty())
    Memory.store(Own, {Site, To.Objects}, Heap::Update::Replace);
  Variables[Variable] = {{}, {Own}};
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
  const Ids Found = materialize(Global->getType(), Birth::Existing, nullptr);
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
    if ((Whole.Kind != Sort::Module && Whole.Kind != Sort::Struct) ||
        Whole.Origin == Birth::Empty)
      continue;
    std::optional<CellId> Id = Memory.findMember(Owner, Field);
    if (!Id) {
      const Ids Initial =
          materialize(Field->getType(), Birth::Existing, nullptr, Field);
      if (Initial.empty() && !Field->getType()->isDependentType() &&
          !api::isOptimizer(Field->getType()))
        continue;
      for (const ObjectId Part : Initial)
        Memory.object(Part).PartOf = {Owner};
      Id = Memory.addCell(Field, Owner, Initial);
    }
    unite(Found.Cells, *Id);
  }
  if (Found.Cells.empty())
    return {materialize(Field->getType(), Birth::Unknown, nullptr)};
  Found.IsElement = Found.Cells.size() > 1;
  return read(std::move(Found));
}

void Interpreter::store(const Value &Target, const Ids &Objects,
                        const Expr *Site, Heap::Update How) {
  const auto Reset = llvm::find_if(llvm::reverse(Frames), [](const Frame *F) {
    return api::isReset(F->Function);
  });
  const Frame *Builder = Reset == Frames.rend() ? Frames.front() : *Reset;
  if (How == Heap::Update::Replace)
    noteGrowth(Target, nullptr);
  if (How != Heap::Update::Replace)
    for (const ObjectId Id : Objects)
      if (Object &Added = Memory.object(Id); !Added.IsElement)
        Added.IsRepeated |=
            (!Repetitions.empty() && Id < Repetitions.back().FirstObject) ||
            (Added.Home && llvm::is_contained(Target.Cells, *Added.Home));
  for (const CellId Id : Target.Cells) {
    if (const auto Copy = RegistryCopies.find(Id);
        Copy != RegistryCopies.end() && Target.IsElement &&
        How != Heap::Update::Append)
      Result.LostWrites[Id] = {Site, Copy->second};
    Memory.store(Id,
                 {Site,
                  Objects,
                  {},
                  false,
                  Memory.InForward,
                  Builder->Function,
                  Builder->Current},
                 How);
  }
}

Value Interpreter::assign(const Expr *Site, const Expr *Target,
                          const Expr *Source) {
  const Value New = evaluate(Source);
  Value Place = evaluate(Target);
  // Assigning to a temporary tensor, as in `w.data() = x`, copies values.
  if (api::kindOf(Target->getType()) == TypeKind::Tensor && !Target->isLValue())
    return Place;
  // `*fc = *other` changes the module that every handle points to.
  if (api::kindOf(Target->getType()) == TypeKind::Module) {
    for (const ObjectId Id : New.Objects)
      addChildren(Place.Objects, Memory.object(Id).Children);
    return Place;
  }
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

Value Interpreter::evaluateLambda(const LambdaExpr *Lambda) {
  for (const LambdaCapture &Capture : Lambda->captures())
    if (Lambda->isInitCapture(&Capture))
      declare(cast<VarDecl>(Capture.getCapturedVar()));
  const ObjectId Closure = Memory.add(
      {Sort::Closure, Birth::Built, Lambda->getLambdaClass(), Lambda});
  Memory.object(Closure).Self = frame().Self;
  return {{Closure}};
}

Value Interpreter::evaluate(const Expr *E) {
  if (!E)
    return {};
  if (Frames.size() > 1)
    ++Steps;
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (Nesting > MaxNesting) {
    giveUp();
    return {materialize(E->getType(), Birth::Unknown, E)};
  }
  E = api::unwrap(E);
  Value Found = evaluateNode(E);
  if (Found.IsElement && Found.Objects.size() > 1)
    keepOfType(Found.Objects, E->getType());
  return Found;
}

/// One half of a pair cannot be an object of the other half's type.
void Interpreter::keepOfType(Ids &Objects, QualType Type) const {
  const TypeKind Kind = api::kindOf(api::pointee(Type));
  if ((Kind != TypeKind::Tensor && Kind != TypeKind::Module) ||
      Type->isDependentType())
    return;
  const CXXRecordDecl *Wanted = api::classOf(api::pointee(Type));
  llvm::erase_if(Objects, [&](ObjectId Id) {
    const Object &Each = Memory.object(Id);
    if (Kind == TypeKind::Tensor || Each.Kind != Sort::Module)
      return Each.Kind != Sort::Tensor || Kind != TypeKind::Tensor;
    return Each.Class && !Each.Class->isDependentContext() &&
           !api::isSameOrSubclass(Each.Class, Wanted) &&
           !api::isSameOrSubclass(Wanted, Each.Class);
  });
}

Value Interpreter::evaluateNode(const Expr *E) {
  if (const std::optional<api::Call> C = api::asCall(E))
    return call(*C);
  if (isa<CXXThisExpr>(E))
    return {frame().Self};
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return variable(Name->getDecl());
  if (const auto *Access = dyn_cast<MemberExpr>(E)) {
    const Value Base = evaluate(Access->getBase());
    const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
    return Field ? member(Base, Field) : variable(Access->getMemberDecl());
  }
  if (const auto *Access = dyn_cast<CXXDependentScopeMemberExpr>(E)) {
    Value Base = Access->isImplicitAccess() ? Value{frame().Self}
                                            : evaluate(Access->getBase());
    if (const auto *Field =
            dyn_cast_or_null<FieldDecl>(api::resolveMember(Access)))
      return member(Base, Field);
    Base.IsElement = true;
    return Base;
  }
  if (isa<CXXConstructExpr, InitListExpr, CXXParenListInitExpr>(E))
    return initialize(E->getType(), E);
  if (const auto *Dependent = dyn_cast<CXXUnresolvedConstructExpr>(E))
    return construct(Dependent->getTypeAsWritten(), nullptr,
                     llvm::to_vector_of<const Expr *>(Dependent->arguments()),
                     E);
  if (const auto *New = dyn_cast<CXXNewExpr>(E)) {
    const Value Made =
        initialize(New->getAllocatedType(), New->getInitializer());
    for (const ObjectId Id : Made.Objects)
      Memory.object(Id).Allocated = true;
    return {Made.Objects};
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
    return evaluateLambda(Lambda);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
    const Value Operand = evaluate(Unary->getSubExpr());
    // A pointer to an empty holder may fill it from anywhere.
    if (Unary->getOpcode() == UO_AddrOf)
      for (const ObjectId Id : Operand.Objects)
        Memory.object(Id).Escaped |= Memory.object(Id).Origin == Birth::Empty;
    return Operand;
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    Value Element = evaluate(Subscript->getLHS());
    evaluate(Subscript->getRHS());
    Element.IsElement = true;
    return Element;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    evaluate(Choice->getCond());
    Value Either;
    branch({[&] { Either.add(evaluate(Choice->getTrueExpr())); },
            [&] { Either.add(evaluate(Choice->getFalseExpr())); }});
    Either.IsElement |= Either.Cells.size() > 1;
    return Either;
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
    if (Binary->getOpcode() == BO_Assign)
      return assign(E, Binary->getLHS(), Binary->getRHS());
    Value Left = evaluate(Binary->getLHS());
    Value Right = evaluate(Binary->getRHS());
    if (Binary->isCommaOp())
      return Right;
    if (Binary->isPtrMemOp()) {
      escapeMembers(Left.Objects);
      unite(Left.Objects, materialize(E->getType(), Birth::Unknown, E));
      return {Left.Objects};
    }
    return E->getType()->isPointerType() ? Left : Value();
  }
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(E))
    return {};
  Value Parts;
  for (const Stmt *Child : E->children()) {
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      unite(Parts.Objects, evaluate(Operand).Objects);
    else
      execute(Child);
  }
  if (isa<CXXThrowExpr>(E))
    Reachable = false;
  return Parts;
}

} // namespace clang::nntidy::facts
