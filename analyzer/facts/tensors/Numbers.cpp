#include "facts/tensors/Numbers.h"

#include "api/Values.h"
#include "api/tensors/Wrappers.h"
#include "facts/Syntax.h"
#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::Size;

/// Sets the symbols of terms apart from those of axes.
constexpr unsigned FirstVariable = 1U << 30;

Numbers::Numbers(Interpreter &Engine)
    : Domain(Engine), Table(Engine.terms()),
      Learned(Engine.paths(), [](const Size &A, const Size &B) {
        return same(A, B) ? A : Size();
      }) {
  Learned.ignoreConditions();
  Engine.compareBy([this](const Term &Test) { return compare(Test); });
}

Size Numbers::sizeOf(TermId Id) const {
  const Term &Each = Table[Id];
  if (Each.Kind == Term::Integer)
    return Each.Whole;
  if (Each.isTest()) {
    const std::optional<bool> Holds = State.Tests.decide(Id);
    return Holds ? Size(*Holds) : Size();
  }
  if (!Each.HasSymbol)
    return {};
  if (const auto Found = Measured.find(Id); Found != Measured.end())
    return resolved(Found->second);
  if (Each.Kind == Term::Operation && Each.Operator != BO_Comma) {
    const Size A = sizeOf(Each.Left), B = sizeOf(Each.Right);
    const int64_t Bits = B.constant().value_or(-1);
    const Size Power = Bits >= 0 && Bits < 32 ? int64_t(1) << Bits : Size();
    // C++ rounds towards zero, and sizes round down.
    const bool IsNegative = A.constant().value_or(0) < 0;
    switch (Each.Operator) {
    case BO_Add:
      return A + B;
    case BO_Sub:
      return A - B;
    case BO_Mul:
      return A * B;
    case BO_Div:
      return IsNegative ? Size() : A / B;
    case BO_Rem:
      return IsNegative ? Size() : A - A / B * B;
    case BO_Shl:
      return Power.isKnown() ? A * Power : Size({FirstVariable + Id, "", true});
    case BO_Shr:
      return Power.isKnown() ? A / Power : Size({FirstVariable + Id, "", true});
    default:
      break;
    }
  }
  return Size({FirstVariable + Id, Each.Name, /*IsVariable=*/true});
}

TermId Numbers::termOf(const Size &Length) {
  if (const std::optional<int64_t> Count = Length.constant())
    return Table.integer(*Count);
  const TermId Symbol = Table.symbol();
  Measured[Symbol] = Length.isKnown() ? Length : fresh();
  return Symbol;
}

Size Numbers::resolved(const Size &Length) const {
  // What is learned of a symbol may name others, in a long chain.
  llvm::SmallDenseMap<unsigned, Size> Done;
  const auto Resolve = [&](const auto &Self, const Size &Each,
                           unsigned Depth) -> Size {
    return Each.substitute([&](const api::Symbol &Part) {
      const Size &Known = Learned[Part.Id];
      if (!Known.isKnown() || Depth == limits::CallDepth)
        return Size();
      if (!Done.contains(Part.Id))
        Done.try_emplace(Part.Id, Self(Self, Known, Depth + 1));
      return Done.lookup(Part.Id);
    });
  };
  return Resolve(Resolve, Length, 0);
}

void Numbers::learn(unsigned Symbol, const Size &Length) {
  const Size Known = resolved(Length);
  if (!Learned[Symbol].isKnown() &&
      !Known.anySymbol(
          [&](const api::Symbol &Each) { return Each.Id == Symbol; }))
    Learned.set(Symbol, Known);
}

std::optional<bool> Numbers::compare(const Term &Test) const {
  if (Test.Kind != Term::Operation)
    return std::nullopt;
  const Size A = sizeOf(Test.Left), B = sizeOf(Test.Right);
  if (const std::optional<int64_t> Gap = (A - B).constant())
    return Test.Operator == BO_EQ ? *Gap == 0 : *Gap < 0;
  return Test.Operator == BO_EQ && differ(A, B) ? std::optional(false)
                                                : std::nullopt;
}

void Numbers::collectSymbols(TermId Root, llvm::DenseSet<TermId> &Into) const {
  Table.any(Root, [&](TermId Id) {
    if (Table[Id].Kind == Term::Symbol)
      Into.insert(Id);
    return false;
  });
}

TermId Numbers::doubtful() { return *Doubtful.insert(Table.symbol()).first; }

TermId Numbers::aboutDevices() {
  return *DeviceSymbols.insert(Table.symbol()).first;
}

TermId Numbers::isOnHost() {
  const TermId Test = Table.truth(aboutDevices());
  OnHost.insert(Test);
  return Test;
}

TermId Numbers::hasOtherDevice() {
  if (!HasOtherDevice)
    HasOtherDevice = aboutDevices();
  return HasOtherDevice;
}

void Numbers::noteOtherDevice() {
  for (const TermId Test : holding()) {
    DeviceTests.insert(Test);
    collectSymbols(Test, DeviceSymbols);
  }
}

/// What the body does only if this is the last iteration may never happen.
void Numbers::presumed(TermId Test) { collectSymbols(Test, Doubtful); }

bool Numbers::mayBeGuarded() const {
  return Engine.isUnderHole() || llvm::any_of(holding(), [&](TermId Test) {
           return Table.any(Test,
                            [&](TermId Id) { return Doubtful.contains(Id); });
         });
}

bool Numbers::mayBeOnlyOnHost() const {
  // An assertion is not among the tests that hold.
  return llvm::any_of(
             OnHost,
             [&](TermId Test) { return State.Tests.decide(Test) == true; }) ||
         llvm::any_of(holding(), [&](TermId Test) {
           return !DeviceTests.contains(Test) &&
                  Table.any(Test, [&](TermId Id) {
                    return DeviceSymbols.contains(Id);
                  });
         });
}

TermId Numbers::compute(const Invocation &Call) {
  SmallVector<double, 2> Known;
  TermId Same = Table.text(Call.Syntax.Name);
  for (const Value &Argument : Call.Arguments) {
    if (const auto Count = sizeOf(Argument.Term).constant())
      Known.push_back(static_cast<double>(*Count));
    else if (Table[Argument.Term].isNumber())
      Known.push_back(Table[Argument.Term].Number);
    Same = Table.apply(BO_Comma, Same, Argument.Term);
  }
  if (Known.size() < Call.Arguments.size())
    return Same;
  const std::optional<double> Result = api::computed(Call.Syntax, Known);
  if (!Result)
    return 0;
  return Call.site()->getType()->isIntegerType()
             ? Table.integer(static_cast<int64_t>(*Result))
             : Table.real(*Result);
}

/// For `options["width"].as<int>()`, the variable and the keys.
static std::pair<const Expr *, std::string> lookupIn(const Expr *Site) {
  std::string Keys;
  bool HasText = false;
  for (;;) {
    Site = api::unwrap(Site);
    const std::optional<api::Call> C = api::asCall(Site);
    if (!C)
      return {HasText && declarationIn(Site) ? Site : nullptr, Keys};
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C->Callee);
    if (!Method || !C->Receiver ||
        (!Method->isConst() && C->Operator != OO_Subscript && C->Name != "at"))
      return {};
    for (const Expr *Argument : C->Arguments) {
      const std::optional<StringRef> Text = api::constantString(Argument);
      if (!Text)
        return {};
      HasText = true;
      Keys += Text->str() + '\0';
    }
    // These only convert, or find the same entry as `[]`.
    if (!llvm::is_contained({"", "as", "get", "at"}, C->Name))
      Keys += C->Name.str() + '\0';
    Site = C->Receiver;
  }
}

/// Two reads of one setting give one value.
TermId Numbers::lookUp(const Expr *Site) {
  const auto [Source, Keys] = lookupIn(Site);
  const Ids Cells = Source && !Source->HasSideEffects(Code.context())
                        ? Engine.evaluate(Source).Cells
                        : Ids();
  if (Cells.size() != 1)
    return 0;
  const auto [Entry, IsNew] = Settings.try_emplace({Cells.front(), Keys});
  if (IsNew)
    Entry->second =
        Table.symbol(StringRef(Entry->first.second).split('\0').first);
  return Entry->second;
}

void Numbers::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through == Invocation::Modelled || !api::isScalar(C.Site->getType()))
    return;
  TermId &Result = Call.Result.Term;
  const bool IsUnseen =
      Call.Through == Invocation::Users && !Code.definitionOf(C.Callee);
  if ((IsUnseen || Call.Through == Invocation::Library) &&
      api::isMathematical(C)) {
    Result = compute(Call);
    return;
  }
  const bool Describes =
      Call.Through == Invocation::Library && api::isLibTorchs(C);
  if (!Result && !Describes)
    Result = lookUp(C.Site);
  if (C.Site->getType()->isIntegralOrEnumerationType() &&
      (Describes || (IsUnseen && !Result)) &&
      (!Call.objects().empty() || Code.holeAt(C.Site) ||
       api::isDtypeEnum(C.Site->getType())))
    Result = doubtful();
}

void Numbers::evaluated(const Expr *Site, Value &) {
  if (Settings.empty())
    return;
  const Expr *Target = nullptr;
  if (const auto *Builtin = dyn_cast<BinaryOperator>(Site);
      Builtin && Builtin->isAssignmentOp())
    Target = Builtin->getLHS();
  else if (const auto *Own = dyn_cast<CXXOperatorCallExpr>(Site);
           Own && Own->isAssignmentOp())
    Target = Own->getArg(0);
  if (Target && lookupIn(Target).first)
    for (TermId &Symbol : llvm::make_second_range(Settings))
      Symbol = Table.symbol(Table[Symbol].Name);
}

} // namespace clang::nntidy::facts
