// Values, and the variables and members that hold them.
#include "codegen/migrate/Follower.h"

#include "api/Shapes.h"
#include "api/Types.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"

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
  // No working program takes this path, unless a loop was cut short.
  Stopped |= !HasOpenLoop || Whole->Items.size() < OpenIterations;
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

} // namespace clang::nntidy::migrate
