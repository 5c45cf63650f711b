// Values, and the variables and members that hold them.
#include "codegen/migrate/Follower.h"

#include "api/Keys.h"
#include "api/Shapes.h"
#include "api/Types.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::migrate {

using api::TypeKind;
using Fill = Object::Fill;

/// One tensor or module, however it is held.
static bool isObject(QualType Type) {
  const api::Shape Form = api::shapeOf(Type.getNonReferenceType());
  return Form.Depth == 0 && Form.Holds != api::Shape::Leaf::Nothing &&
         Form.Holds != api::Shape::Leaf::Opaque && !Type->isArithmeticType() &&
         (Form.Holds != api::Shape::Leaf::Dependent ||
          !Type.getNonReferenceType()->isSpecificBuiltinType(
              BuiltinType::Dependent));
}

/// A vector or an array of those.
static bool isList(QualType Type) {
  const api::Shape Form = api::shapeOf(Type.getNonReferenceType());
  return Form.Depth == 1 && !api::isMap(Type) &&
         api::kindOf(Type) == TypeKind::Collection && isObject(Form.Type);
}

static std::optional<int64_t> lengthOfArray(QualType Type) {
  Type = Type.getNonReferenceType().getCanonicalType();
  if (const CXXRecordDecl *Class = api::classOf(Type);
      Class && api::isArray(Type) && Class->hasDefinition() &&
      !Class->field_empty())
    Type = Class->field_begin()->getType().getCanonicalType();
  const auto *Array = dyn_cast<ConstantArrayType>(Type);
  return Array ? std::optional<int64_t>(Array->getSize().getZExtValue())
               : std::nullopt;
}

std::string Follower::wordOf(const Value &Held) {
  switch (Held.Is) {
  case Kind::Integer:
    return std::to_string(Held.Number);
  case Kind::Object:
    return "#" + std::to_string(Held.Number);
  case Kind::Text:
    return api::stringLiteral(Held.Word);
  default:
    return Held.Number == 0
               ? Held.Word
               : "(" + Held.Word + "+" + std::to_string(Held.Number) + ")";
  }
}

Follower::Value Follower::object(Fill Holds) {
  Result.Objects.push_back({Holds});
  return {Kind::Object, std::ssize(Result.Objects) - 1};
}

Follower::Value Follower::unknown(QualType Type) {
  if (!Type.isNull() && isObject(Type))
    return object(Fill::Maybe);
  return {.Word = "$" + std::to_string(++Symbols)};
}

Follower::Value *Follower::keep(const Value &Held) {
  return &Cells.emplace_back(Held);
}

Follower::Value Follower::copyOf(Value Held) {
  for (Value *&Item : Held.Items)
    Item = keep(*Item);
  return Held;
}

void Follower::touch(const Value &Held) {
  if (Held.Is == Kind::Object)
    Result.Objects[Held.Number].IsUnusedDefault = false;
}

bool Follower::isFull(const Value &Held) {
  Fill &Holds = Result.Objects[Held.Number].Holds;
  if (Holds == Fill::Maybe)
    Holds = choose(wordOf(Held)) ? Fill::Full : Fill::Empty;
  return Holds == Fill::Full;
}

Follower::Value *Follower::cellOf(const ValueDecl *Name) {
  Value *&Cell = Names[facts::keyOf(Name)];
  if (!Cell)
    Cell = keep(unknown(Name->getType()));
  else if (Volatile.contains(facts::keyOf(Name)))
    *Cell = unknown(Name->getType());
  return Cell;
}

void Follower::forget(const ValueDecl *Name) {
  *cellOf(Name) = unknown(Name->getType());
}

/// The container that \p E names. One that is not known gets a length here.
Follower::Value *Follower::listIn(const Expr *E) {
  const ValueDecl *Name = nameIn(E);
  if (!Name || !isList(Name->getType()))
    return nullptr;
  Value *List = cellOf(Name);
  if (List->Is != Kind::List) {
    const std::optional<int64_t> Fixed = lengthOfArray(Name->getType());
    List->Items.resize(
        count(Fixed ? integer(*Fixed) : Value{.Word = List->Word + ".size()"}));
    for (Value *&Item : List->Items)
      Item = keep(object(Fill::Maybe));
    List->Is = Kind::List;
  }
  return List;
}

/// Null if the element is not known.
Follower::Value *Follower::elementOf(const Expr *List, const Expr *Index,
                                     bool Back) {
  const Value *Whole = listIn(List);
  const Value At = Index ? evaluate(Index) : integer(0);
  if (!Whole || At.Is != Kind::Integer)
    return nullptr;
  const int64_t Position = Back ? std::ssize(Whole->Items) - 1 : At.Number;
  if (Position >= 0 && Position < std::ssize(Whole->Items))
    return Whole->Items[Position];
  // No working program takes this path.
  Stopped = true;
  return nullptr;
}

Follower::Value *Follower::placeOf(const Expr *E) {
  E = api::unwrap(E);
  if (const ValueDecl *Name = nameIn(E))
    return cellOf(Name);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return listIn(Element->getBase())
               ? elementOf(Element->getBase(), Element->getIdx(), false)
               : nullptr;
  const std::optional<api::Call> C = api::asCall(E);
  if (!C || !C->Receiver)
    return nullptr;
  const api::ListOperation Does = api::listOperationOf(*C);
  if (!llvm::is_contained({api::ListOperation::At, api::ListOperation::Front,
                           api::ListOperation::Back},
                          Does) ||
      !listIn(C->Receiver))
    return nullptr;
  return elementOf(C->Receiver,
                   C->Arguments.empty() ? nullptr : C->Arguments.front(),
                   Does == api::ListOperation::Back);
}

Follower::Value Follower::build(QualType Type,
                                ArrayRef<const Expr *> Arguments) {
  if (Arguments.size() == 1 &&
      (isSameObject(Type, Arguments.front()) || Type->isScalarType() ||
       api::isText(Type) ||
       (isObject(Type) && api::isNull(Arguments.front()->getType()))))
    return evaluate(Arguments.front());
  for (const Expr *Each : Arguments)
    evaluate(Each);
  if (isList(Type) && !api::isArray(Type) && Arguments.empty())
    return {Kind::List};
  if (api::isText(Type) && !Type->isPointerType() && Arguments.empty())
    return {Kind::Text};
  if (!isObject(Type))
    return unknown(Type);
  if (api::isHolder(Type) || api::kindOf(Type) == TypeKind::Module) {
    const Value Made = object(Fill::Full);
    if (const CXXRecordDecl *Built = api::classOf(api::pointee(Type));
        api::isModuleContainer(Built) && !Code.isUsers(Built) &&
        llvm::all_of(Arguments, [&](const Expr *Each) {
          const CXXRecordDecl *Given =
              api::classOf(api::pointee(Each->getType()));
          return api::isModule(Given) && Given != Built;
        }))
      Result.Objects.back().Children =
          Arguments.empty() ? Fill::Empty : Fill::Full;
    return Made;
  }
  return object(Arguments.empty() && api::kindOf(Type) != TypeKind::Other
                    ? Fill::Empty
                    : Fill::Maybe);
}

/// In a template nothing in the tree converts \p E to the \p Type.
Follower::Value Follower::evaluateAs(QualType Type, const Expr *E) {
  E = api::unwrap(E);
  if (isList(Type) && !api::isArray(Type))
    if (const auto Elements = facts::elementsOf(E);
        Elements &&
        !(Elements->size() == 1 && isSameObject(Type, Elements->front()))) {
      Value List{Kind::List};
      for (const Expr *Each : *Elements)
        List.Items.push_back(keep(evaluateAs(api::shapeOf(Type).Type, Each)));
      return List;
    }
  const auto Arguments = constructionOf(E);
  const Value Made = Arguments && isa<ParenListExpr, InitListExpr>(E)
                         ? build(Type.getNonReferenceType(), *Arguments)
                         : evaluate(E);
  return isObject(Type) && Made.Is != Kind::Object && !Type->isDependentType()
             ? unknown(Type)
             : Made;
}

Follower::Value Follower::combine(BinaryOperatorKind Operator,
                                  const Value &Left, const Value &Right) {
  if (Left.Is == Kind::Object && Right.Is == Kind::Object &&
      BinaryOperator::isEqualityOp(Operator) &&
      Result.Objects[Right.Number].Holds == Fill::Empty)
    return integer(isFull(Left) == (Operator == BO_NE));
  if (Left.Is == Kind::Text && Right.Is == Kind::Text && Operator == BO_Add)
    return {Kind::Text, 0, Left.Word + Right.Word};
  if (Left.Is == Kind::Integer && Right.Is == Kind::Integer) {
    const int64_t A = Left.Number, B = Right.Number;
    if (Operator == BO_Add || Operator == BO_Sub)
      return integer(static_cast<int64_t>(static_cast<uint64_t>(A) +
                                          (Operator == BO_Add ? 1 : -1) *
                                              static_cast<uint64_t>(B)));
    if ((BinaryOperator::isEqualityOp(Operator) ||
         BinaryOperator::isRelationalOp(Operator)) &&
        !(HasOpenLoop && InBranchTest))
      return integer(
          A == B  ? llvm::is_contained({BO_EQ, BO_LE, BO_GE}, Operator)
          : A < B ? llvm::is_contained({BO_NE, BO_LT, BO_LE}, Operator)
                  : llvm::is_contained({BO_NE, BO_GT, BO_GE}, Operator));
  }
  if (Left.Is == Kind::Symbol && Right.Is == Kind::Integer &&
      BinaryOperator::isAdditiveOp(Operator))
    return {Kind::Symbol, combine(Operator, integer(Left.Number), Right).Number,
            Left.Word};
  const bool Negated = Operator == BO_NE;
  return {.Word = ((Negated ? "!(" : "(") + wordOf(Left) +
                   BinaryOperator::getOpcodeStr(Negated ? BO_EQ : Operator) +
                   wordOf(Right) + ")")
                      .str()};
}

/// Of a known and an unknown integer. Every such test becomes `3<n` or its
/// opposite, so that `i + 1 < n` and `i < n - 1` are one.
Follower::Value Follower::compare(BinaryOperatorKind Operator, Value Left,
                                  Value Right) {
  if (Left.Is != Kind::Integer) {
    std::swap(Left, Right);
    Operator = BinaryOperator::reverseComparisonOp(Operator);
  }
  const bool Negated = Operator == BO_GT || Operator == BO_GE;
  const uint64_t Below = static_cast<uint64_t>(Left.Number) - Right.Number -
                         (Operator == BO_LE || Operator == BO_GT);
  return {.Word = (Negated ? "!" : "") +
                  std::to_string(static_cast<int64_t>(Below)) + "<" +
                  Right.Word};
}

/// A symbol's value, where the tests of a loop have fixed it. A count and the
/// number in a key are taken to be no less than 0.
Follower::Value Follower::resolved(const Value &Held) const {
  const auto Exceeds = [&](int64_t Number) -> std::optional<bool> {
    const auto Known = Decided.find(std::to_string(Number) + "<" + Held.Word);
    return Known == Decided.end() ? std::nullopt : std::optional(Known->second);
  };
  const int64_t Least = std::max<int64_t>(0, -Held.Number);
  if (Held.Is == Kind::Symbol)
    for (int64_t Number = Least; Number < Least + MaxDepth; ++Number)
      if (Exceeds(Number) == false &&
          (Number == Least || Exceeds(Number - 1) == true))
        return integer(Number + Held.Number);
  return Held;
}

/// \p How is `BO_Assign`, or the operation of a compound assignment.
Follower::Value Follower::assign(const Expr *Target, const Expr *Source,
                                 BinaryOperatorKind How) {
  const ValueDecl *Name = nameIn(Target);
  const QualType Type = Name ? Name->getType() : Target->getType();
  Value New = How == BO_Assign ? evaluateAs(Type, Source) : evaluate(Source);
  Value *Cell = placeOf(Target);
  if (!Cell) {
    if (const ValueDecl *Whole = wholeOf(Target);
        Whole && cellOf(Whole)->Is != Kind::Object)
      forget(Whole);
    else
      evaluate(Target);
    return New;
  }
  // `w += x` changes the tensor in place.
  if (How == BO_Assign || Cell->Is != Kind::Object)
    *Cell = How == BO_Assign ? New : combine(How, *Cell, New);
  return copyOf(*Cell);
}

Follower::Value Follower::capture(const LambdaExpr *Lambda) {
  const bool Registers = facts::anyCall(Lambda->getBody(), [](const auto &C) {
    return roleRegisteredBy(C).has_value();
  });
  auto Changed = changedIn(Code, Lambda->getBody());
  Changed.remove_if([&](const ValueDecl *Name) {
    return Name->getDeclContext() == Lambda->getCallOperator();
  });
  if (Registers || llvm::any_of(Changed, [](const ValueDecl *Name) {
        return api::canHoldState(Name->getType());
      }))
    refuse(Lambda->getBeginLoc(), "this lambda builds or registers members");
  skip(Lambda);
  for (const ValueDecl *Name : Changed)
    Volatile.insert(facts::keyOf(Name));
  LambdaObserves |= usesThis(Lambda->getBody());
  return unknown({});
}

Follower::Value Follower::evaluateUnary(const UnaryOperator *Unary) {
  const Expr *Operand = Unary->getSubExpr();
  if (Unary->getOpcode() == UO_LNot) {
    const Value Held = evaluate(Operand);
    if (Held.Is == Kind::Object || Held.Is == Kind::Integer)
      return integer(Held.Is == Kind::Object ? !isFull(Held) : !Held.Number);
    return {.Word = "!" + wordOf(Held)};
  }
  if (Unary->getOpcode() == UO_Minus)
    return combine(BO_Sub, integer(0), evaluate(Operand));
  if (Value *Cell =
          Unary->isIncrementDecrementOp() ? placeOf(Operand) : nullptr) {
    const Value Old =
        std::exchange(*Cell, combine(Unary->isIncrementOp() ? BO_Add : BO_Sub,
                                     *Cell, integer(1)));
    return Unary->isPrefix() ? *Cell : Old;
  }
  const Value Held = evaluate(Operand);
  if (const ValueDecl *Name = wholeOf(Operand);
      Name && !operandsChangedBy(Code, Unary).empty())
    Volatile.insert(facts::keyOf(Name));
  return Unary->getOpcode() == UO_Deref && Held.Is == Kind::Object
             ? Held
             : unknown(Unary->getType());
}

Follower::Value Follower::evaluateBinary(const BinaryOperator *Binary) {
  const BinaryOperatorKind Operator = Binary->getOpcode();
  if (Binary->isAssignmentOp())
    return assign(Binary->getLHS(), Binary->getRHS(),
                  Operator == BO_Assign
                      ? Operator
                      : BinaryOperator::getOpForCompoundAssignment(Operator));
  if (Binary->isLogicalOp() && (InBranchTest || matters(Binary)))
    return integer(holds(Binary->getLHS()) == (Operator == BO_LAnd)
                       ? holds(Binary->getRHS())
                       : Operator == BO_LOr);
  const Value Left = evaluate(Binary->getLHS());
  const Value Right = evaluate(Binary->getRHS());
  if (Binary->isRelationalOp() &&
      Binary->getLHS()->getType()->isIntegerType() &&
      std::minmax({Left.Is, Right.Is}) ==
          std::pair(Kind::Symbol, Kind::Integer))
    return compare(Operator, Left, Right);
  return Operator == BO_Comma ? Right : combine(Operator, Left, Right);
}

Follower::Value Follower::evaluate(const Expr *E) {
  E = api::unwrap(E);
  if (hasStopped())
    return unknown({});
  if (const std::optional<StringRef> Text = api::constantString(E))
    return {Kind::Text, 0, Text->str()};
  if (!E->getType().isNull() && E->getType()->isIntegralOrEnumerationType() &&
      !E->getType()->isAnyCharacterType())
    if (const auto Number = api::constantInteger(E, Code.context());
        Number && !E->HasSideEffects(Code.context()))
      return integer(*Number);
  if (const Value *Cell = placeOf(E)) {
    touch(*Cell);
    return copyOf(*Cell);
  }
  if (!E->getType().isNull() && api::isNull(E->getType()))
    return object(Fill::Empty);
  if (const std::optional<api::Call> C = api::asCall(E))
    return call(*C);
  if (const auto Arguments = constructionOf(E);
      Arguments && !E->getType().isNull())
    return build(E->getType(), *Arguments);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return evaluateUnary(Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(Binary);
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return evaluate(Rewritten->getSemanticForm());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
    return capture(Lambda);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    if (!api::canHoldState(E->getType()) && !api::isText(E->getType()) &&
        !matters(E)) {
      skip(E);
      return unknown(E->getType());
    }
    const bool Holds = [&] {
      const llvm::SaveAndRestore Testing(InBranchTest, true);
      return holds(Choice->getCond());
    }();
    return evaluate(Holds ? Choice->getTrueExpr() : Choice->getFalseExpr());
  }
  if (isa<CXXThisExpr>(E))
    observe(E->getExprLoc());
  Value Last;
  for (const Stmt *Child : E->children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      Last = evaluate(Operand);
    else
      run(Child);
  Stopped |= isa<CXXThrowExpr>(E);
  if (isa<CXXNewExpr>(E))
    return object(Fill::Full);
  const auto *Field = dyn_cast_or_null<FieldDecl>(facts::declarationIn(E));
  if (Field && Last.Is == Kind::Symbol && !isObject(Field->getType()))
    return {.Word = wordOf(Last) + "." + Field->getNameAsString()};
  return unknown(E->getType());
}

} // namespace clang::nntidy::migrate
