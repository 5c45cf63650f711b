#include "facts/autograd/Guards.h"

#include "facts/Syntax.h"
#include "facts/autograd/Trainers.h"

namespace clang::nntidy::facts {

using api::GradMode;

Guards::Guards(Interpreter &Engine, GradMode Initial)
    : Domain(Engine),
      Current(Engine.paths(), sameOr<GradMode::Unknown>, Initial) {}

GradMode Guards::mode() const {
  return IsSetByHand && *Current == GradMode::On ? GradMode::Unknown : *Current;
}

bool Guards::isAsked() const {
  return Engine.function() &&
         anyCall(Engine.function()->getBody(), api::asksForGraph);
}

bool Guards::holdsGuard(QualType Type) {
  const auto [Entry, IsNew] = Holders.try_emplace(Type);
  if (IsNew)
    Entry->second = api::holdsGuard(Type);
  return Entry->second;
}

/// A guard in a global, or in the object of the first function, may be active.
void Guards::entered() {
  Calls.push_back({*Current});
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Engine.function());
  if (*Current == GradMode::On && Method && Method->isInstance() &&
      holdsGuard(Method->getThisType())) {
    Calls.back().MayHaveGuard = true;
    Current.set(GradMode::Unknown);
  }
  if (Engine.frames().size() == 1 &&
      (Code.hasGlobalGuard() ||
       (Engine.function() && Code.isCalledFromHole(Engine.function()) &&
        !alwaysTrains(Code, Engine.function()))))
    Current.set(GradMode::Unknown);
}

void Guards::leaving() {
  if (const Call Ended = Calls.pop_back_val(); Ended.MayHaveGuard)
    Current.set(Ended.Before);
}

/// An optimizer turns gradients on for the closure of its `step()`.
bool Guards::runsClosure(const Invocation &Call) const {
  return Call.How == api::Operation::StepOptimizer &&
         !Memory.only(Sort::Closure, Call.argumentObjects()).empty();
}

void Guards::calling(Invocation &Call) {
  IsSetByHand |= api::setsGradMode(Call.Syntax);
  if (api::setsGradMode(Call.Syntax) && Engine.flag(Call, 0) != false)
    Current.set(GradMode::Unknown);
  if (Call.How == api::Operation::BeginEvaluation)
    suspend(GradMode::Off);
  else if (Call.How == api::Operation::EndEvaluation)
    resume();
  else if (runsClosure(Call))
    suspend(GradMode::On);
}

void Guards::called(Invocation &Call) {
  if (runsClosure(Call))
    resume();
}

void Guards::suspend(GradMode Inside) {
  Suspended.emplace_back(*Current, std::exchange(IsSetByHand, false));
  Current.set(Inside);
}

void Guards::resume() {
  Current.set(Suspended.back().first);
  IsSetByHand = Suspended.pop_back_val().second;
}

/// A guard covers only the thread that made it.
void Guards::beginCallback(const Callback &Running) {
  if (Running.OnNewThread)
    suspend(GradMode::On);
}

void Guards::endCallback(const Callback &Running) {
  if (Running.OnNewThread)
    resume();
}

void Guards::constructed(Creation &New) {
  if (!New.IsCopy && api::isGuard(New.Type))
    Effects[New.Result.Objects.front()] =
        api::modeOfGuard(New.Type, Engine.flag(New, 0));
  // `optional<NoGradGuard>(std::in_place)` builds one where it is not seen.
  else if (api::kindOf(New.Type) == api::TypeKind::Handle &&
           New.objects().empty() && !New.Written.empty() &&
           !api::isNull(New.Written.front()->getType()) && holdsGuard(New.Type))
    for (const ObjectId Id : New.Result.Objects)
      Effects[Id] = GradMode::Unknown;
}

GradMode Guards::modeUnder(CellId Holder) const {
  const QualType Type = Memory.cell(Holder).Declaration->getType();
  if (!api::isGuard(api::pointee(Type)) || Type->isPointerType())
    return GradMode::Unknown;
  std::optional<GradMode> Found;
  for (const ObjectId Id : Memory.load(Holder)) {
    GradMode Each = GradMode::Unknown;
    if (const auto Effect = Effects.find(Id); Effect != Effects.end())
      Each = Effect->second;
    else if (Memory.object(Id).Origin == Birth::Empty)
      Each = Outer.lookup(Holder);
    Found = sameOr<GradMode::Unknown>(Found.value_or(Each), Each);
  }
  return Found.value_or(Outer.lookup(Holder));
}

void Guards::declared(const VarDecl *Variable, CellId Id) {
  if (!holdsGuard(Variable->getType()))
    return;
  Outer[Id] = *Current;
  Current.set(modeUnder(Id));
}

void Guards::stored(const Store &Change) {
  for (const CellId Id : Change.Target.Cells)
    if (Outer.contains(Id))
      Current.set(modeUnder(Id));
}

void Guards::unseen(const UnseenCode &Unseen) {
  if (Unseen.Unparsed && Unseen.Unparsed->MaySetGradMode) {
    Calls.back().MayHaveGuard = true;
    Current.set(GradMode::Unknown);
  }
  for (const Value &Argument : Unseen.Arguments)
    if (llvm::any_of(Argument.Cells,
                     [&](CellId Id) { return Outer.contains(Id); }))
      Current.set(GradMode::Unknown);
}

void Guards::destroyed(const VarDecl *, CellId Id) {
  if (const auto Before = Outer.find(Id); Before != Outer.end())
    Current.set(Before->second);
}

void Guards::dump(raw_ostream &Out) {
  static constexpr StringRef Names[] = {"on", "off", "unknown"};
  Out << "  gradients " << Names[static_cast<int>(mode())] << '\n';
}

} // namespace clang::nntidy::facts
