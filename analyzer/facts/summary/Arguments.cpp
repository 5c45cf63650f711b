#include "facts/summary/Arguments.h"

#include "api/Values.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::facts {

/// Null unless \p Type is a vector or the like.
static QualType elementOf(QualType Type) {
  const api::Wrapper Kind = api::wrapperOf(Type);
  const SmallVector<QualType, 2> Parts =
      api::typeArguments(Type.getNonReferenceType().getCanonicalType());
  return (Kind == api::Wrapper::Sequence || Kind == api::Wrapper::Span) &&
                 !Parts.empty()
             ? Parts.front()
             : QualType();
}

static bool canBeWritten(QualType Type) {
  Type = Type.getNonReferenceType();
  return Type->isArithmeticType() || Type->isEnumeralType() ||
         api::isText(Type) || !elementOf(Type).isNull();
}

/// 0 if \p Word is no \p Type.
static TermId termOf(StringRef Word, QualType Type, Terms &Table) {
  if (api::isText(Type))
    return Table.text(Word);
  if (const auto *Enum = Type->getAs<EnumType>())
    for (const EnumConstantDecl *Each : Enum->getDecl()->enumerators())
      if (Each->getName() == Word)
        return Table.integer(Each->getInitVal().getExtValue());
  if (Type->isBooleanType() && (Word == "true" || Word == "false"))
    return Table.integer(Word == "true");
  if (int64_t Whole = 0;
      Type->isIntegralOrEnumerationType() && !Word.getAsInteger(10, Whole))
    return Table.integer(Whole);
  if (double Real = 0; Type->isRealFloatingType() && !Word.getAsDouble(Real))
    return Table.real(Real);
  return 0;
}

static llvm::Expected<Value> valueOf(const GivenArgument &Given,
                                     const ValueDecl *For, TensorRun &Exact) {
  const QualType Whole =
                     For->getType().getNonReferenceType().getUnqualifiedType(),
                 Element = elementOf(Whole);
  const auto Refuse = [&](StringRef Word) {
    return llvm::createStringError(
        "'" + For->getName() + "' has the type " +
        Whole.getAsString(For->getASTContext().getPrintingPolicy()) +
        ", and is given " + Word);
  };
  if (Given.IsList == Element.isNull())
    return Refuse(Given.IsList ? "a list" : "no list in brackets");
  SmallVector<ListItem> Items;
  for (const std::string &Word : Given.Values) {
    const TermId Term =
        termOf(Word, Given.IsList ? Element : Whole, Exact.Engine.terms());
    if (!Term)
      return Refuse("'" + Word + "'");
    Items.push_back({{.Term = Term}, Element});
  }
  return Given.IsList ? Exact.Collections.valueOf(Exact.Collections.of(Items))
                      : Items.front().Held;
}

/// Null unless \p Parameter is a struct of the user's that holds settings.
static const CXXRecordDecl *settingsIn(const ParmVarDecl *Parameter,
                                       const UserCode &Code) {
  const CXXRecordDecl *Class =
      Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
  return isFollowed(Code, Class) && Class->hasDefinition() &&
                 !api::isModule(Class) && !api::isHolder(api::typeOf(Class))
             ? Class
             : nullptr;
}

static Value defaultOf(const ParmVarDecl *Parameter, TensorRun &Exact) {
  const QualType Type = Parameter->getType().getNonReferenceType();
  if (Parameter->hasDefaultArg() && !Parameter->hasUninstantiatedDefaultArg())
    return Exact.Engine.initialize(Type, Parameter->getDefaultArg());
  if (const CXXRecordDecl *Class = settingsIn(Parameter, Exact.Code);
      Class && Class->hasDefaultConstructor())
    return Exact.Engine.initialize(Type, nullptr);
  return {Exact.Engine.materialize(Type, Birth::Argument, nullptr, Parameter)};
}

/// Sets the parameter, or the member of one, that \p Given names.
static llvm::Error setByName(const GivenArgument &Given,
                             ArrayRef<ParmVarDecl *> Parameters,
                             MutableArrayRef<Value> Values, TensorRun &Exact) {
  SmallVector<StringRef> Others;
  for (const auto &[Parameter, Held] : llvm::zip(Parameters, Values)) {
    if (Parameter->getName() == Given.Name)
      return valueOf(Given, Parameter, Exact).moveInto(Held);
    if (canBeWritten(Parameter->getType()))
      Others.push_back(Parameter->getName());
  }
  for (const auto &[Parameter, Held] : llvm::zip(Parameters, Values)) {
    const CXXRecordDecl *Class = settingsIn(Parameter, Exact.Code);
    if (!Class)
      continue;
    for (const FieldDecl *Field : Class->fields())
      // `TORCH_ARG` adds an underscore.
      if (Field->getName() == Given.Name ||
          Field->getName() == Given.Name + "_") {
        llvm::Expected<Value> New = valueOf(Given, Field, Exact);
        if (New)
          Exact.Engine.overwrite(Exact.Engine.member(Held, Field), *New,
                                 nullptr);
        return New.takeError();
      } else if (canBeWritten(Field->getType())) {
        Others.push_back(Field->getName());
      }
  }
  return llvm::createStringError(
      "its constructor takes nothing called '" + Given.Name + "'" +
      (Others.empty() ? "" : ", but ") + llvm::join(Others, ", "));
}

llvm::Expected<SmallVector<Value, 4>>
argumentsFor(const CXXConstructorDecl *Constructor,
             ArrayRef<GivenArgument> Given, TensorRun &Exact) {
  const ArrayRef<ParmVarDecl *> Parameters =
      Constructor ? Constructor->parameters() : ArrayRef<ParmVarDecl *>();
  SmallVector<Value, 4> Values;
  for (const ParmVarDecl *Parameter : Parameters)
    Values.push_back(defaultOf(Parameter, Exact));
  size_t Next = 0;
  for (const GivenArgument &Each : Given) {
    if (!Each.Name.empty()) {
      if (llvm::Error Failure = setByName(Each, Parameters, Values, Exact))
        return Failure;
      continue;
    }
    while (Next < Parameters.size() &&
           !canBeWritten(Parameters[Next]->getType()))
      ++Next;
    if (Next == Parameters.size())
      return llvm::createStringError(
          "its constructor takes fewer values than are given; set a member of "
          "a struct with NAME=VALUE");
    if (llvm::Error Failure =
            valueOf(Each, Parameters[Next], Exact).moveInto(Values[Next]))
      return Failure;
    ++Next;
  }
  return Values;
}

} // namespace clang::nntidy::facts
