// Scopes, loops, and who handles which call.
#include "facts/training/Tracer.h"

#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/optimizers/Reach.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Operation;
using api::TypeKind;

ObjectId Tracer::token(const Expr *Site) {
  return Memory.add({Sort::Options, Birth::Built, nullptr, Site});
}

/// A set in a cell holds only what happened on a path that leads here.
void Tracer::addToPath(std::optional<CellId> &Set, ObjectId Token) {
  if (!Set)
    Set = Memory.addCell(nullptr, std::nullopt, {});
  Memory.store(*Set, {nullptr, {Token}}, Heap::Update::Append);
}

void Tracer::executeControl(const Stmt *S) {
  if (isa<DeclStmt, SwitchCase, LabelStmt>(S)) {
    Interpreter::executeControl(S);
    return;
  }
  const llvm::SaveAndRestore Scope(Gradients);
  const llvm::SaveAndRestore Modes(Evaluations);
  Interpreter::executeControl(S);
  if (isa<CompoundStmt>(S) && !Borrowers.empty())
    for (const Stmt *Child : S->children())
      if (const auto *Declarations = dyn_cast<DeclStmt>(Child))
        for (const Decl *D : Declarations->decls())
          releaseBlobs(dyn_cast<VarDecl>(D));
}

void Tracer::declare(const VarDecl *Variable) {
  if (declareEvalGuard(Variable))
    return;
  Interpreter::declare(Variable);
  if (api::isGuard(Variable->getType()))
    Gradients = api::modeOfGuard(Variable->getInit(), Code.context());
  else if (api::holdsGuard(Variable->getType()))
    Gradients = GradMode::Unknown;
  // A destructor may put a mode back, at a time that is not followed.
  if (const CXXRecordDecl *Class = Variable->getType()->getAsCXXRecordDecl();
      Class && Class->hasDefinition() && !api::isModule(Class) &&
      Code.isUsers(Class))
    if (const CXXDestructorDecl *End = Class->getDestructor();
        End && End->isUserProvided())
      if (const FunctionDecl *Body = Code.definitionOf(End);
          !Body || anyCall(Body->getBody(), [&](const api::Call &C) {
            return api::modeSetBy(C, Code.context()).has_value();
          }))
        setMode(reachedFrom(variable(Variable).Objects), api::Mode::Unknown,
                Variable->getInit());
  if (Drivers.empty())
    return;
  for (const ObjectId Id : variable(Variable).Objects)
    if (auto *Known = Drivers.find(Id); Known != Drivers.end()) {
      Known->second.Escaped |= Variable->isStaticLocal();
      if (!Known->second.Name)
        Known->second.Name = Variable;
    }
}

unsigned Tracer::beginLoop(const Stmt *Site, const Value &Elements) {
  // Nested loops double the work at each level.
  constexpr size_t MaxRepeatedDepth = 4;
  Loops.push_back({Site, CurrentLoop});
  CurrentLoop = Loops.size() - 1;
  for (const ObjectId Id : Elements.Objects)
    if (auto *Loader = Loaders.find(Id); Loader != Loaders.end())
      Loader->second.push_back(*CurrentLoop);
  return Repetitions.size() < MaxRepeatedDepth ? 2 : 1;
}

void Tracer::endLoop() {
  if (CurrentLoop)
    CurrentLoop = Loops[*CurrentLoop].Parent;
}

void Tracer::mayUpdate() {
  for (auto In = CurrentLoop; In; In = Loops[*In].Parent)
    Loops[*In].Updates = true;
}

Value Tracer::evaluateNode(const Expr *E) {
  if (const auto *Sum = dyn_cast<CompoundAssignOperator>(E);
      Sum && Sum->getOpcode() == BO_AddAssign) {
    noteMeans(Sum, Sum->getLHS(), evaluate(Sum->getRHS()).Objects);
    return evaluate(Sum->getLHS());
  }
  if (const auto *Write = dyn_cast<BinaryOperator>(E);
      Write && Write->getOpcode() == BO_Assign &&
      Write->getType()->isArithmeticType()) {
    noteRawWrite(Write, Write->getLHS());
    if (const auto *Sum =
            dyn_cast<BinaryOperator>(api::unwrap(Write->getRHS()));
        Sum && Sum->getOpcode() == BO_Add &&
        declarationIn(Sum->getLHS()) == declarationIn(Write->getLHS())) {
      noteMeans(Write, Write->getLHS(), evaluate(Sum->getRHS()).Objects);
      return evaluate(Write->getLHS());
    }
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E)) {
    Ids Captured = Lambda->capture_size() ? frame().Self : Ids();
    for (const LambdaCapture &Each : Lambda->captures())
      if (Each.capturesVariable())
        unite(Captured, variable(Each.getCapturedVar()).Objects);
    Captures.emplace_back(Lambda, std::move(Captured));
  }
  return Interpreter::evaluateNode(E);
}

Interpreter::Operands Tracer::operandsOf(const api::Call &C) {
  Operands Given;
  Given.Receiver = C.ImplicitThis ? Value{frame().Self} : evaluate(C.Receiver);
  Given.Arguments = evaluateAll(C.Arguments);
  return Given;
}

Value Tracer::call(const api::Call &C) {
  SetsGradMode |= api::setsGradMode(C);
  if (SetsGradMode && Gradients == GradMode::On)
    Gradients = GradMode::Unknown;
  if (api::writesToFirstArgument(C))
    noteRawWrite(C.Site, C.Arguments.front());
  if (api::runsModule(C))
    return runModule(C);
  if (const std::optional<api::Mode> To = api::modeSetBy(C, Code.context())) {
    const Operands Given = operandsOf(C);
    setMode(Given.Receiver.Objects, *To, C.Site);
    return C.Callee ? Value() : callUnseen(C, Given);
  }
  if (followRuntime(C) || followDrivers(C, api::operationOf(C)))
    return {};
  if (C.Operator == OO_Equal && C.Receiver &&
      api::kindOf(C.Receiver->getType()) == TypeKind::Tensor)
    return assignTensor(C);
  if (api::synchronizes(C))
    Copies.clear();

  const FunctionDecl *Definition = Code.definitionOf(C);
  const llvm::SaveAndRestore Caller(
      Via, Definition && Frames.size() == 1 ? C.Site->getExprLoc() : Via);
  // A guard in the callee ends with it.
  const llvm::SaveAndRestore Scope(Gradients);
  const llvm::SaveAndRestore Modes(Evaluations);
  return Interpreter::call(C);
}

void Tracer::noteLoad(const Ids &Objects) {
  unite(LoadedModules, Objects);
  // An optimizer that is rebuilt and then loaded has its state back.
  for (const ObjectId Id : Objects)
    if (auto *Known = Drivers.find(Id); Known != Drivers.end())
      Known->second.RebuiltIn.reset();
}

void Tracer::noteDropLast(const Ids &Options, const Expr *Site) {
  for (const ObjectId Id : Options)
    Memory.object(Id).Traits |= Trait::DropsLast;
  LatestDropLast = Site;
}

/// A token for a new loader, if its options drop the last batch.
std::optional<Value> Tracer::droppingLoader(const Ids &Arguments) {
  if (llvm::none_of(Arguments, [&](ObjectId Id) {
        return Memory.object(Id).has(Trait::DropsLast);
      }))
    return std::nullopt;
  const ObjectId Loader = token(LatestDropLast);
  Loaders[Loader];
  return Value{{Loader}};
}

Value Tracer::callLibrary(const api::Call &C, Operands &Given) {
  const Operation How = api::operationOf(C);
  if (How == Operation::Insert || How == Operation::Emplace)
    if (std::optional<Value> Inserted = insertLoss(C, Given))
      return *Inserted;
  Value Made = Interpreter::callLibrary(C, Given);
  const Ids Arguments = Operands{{}, Given.Arguments}.objects();
  switch (How) {
  case Operation::RegisterParameter:
  case Operation::RegisterModule:
  case Operation::ReplaceModule:
  case Operation::AddChild:
  case Operation::Extend:
    noteChange(C.Site, Given.Receiver.Objects, Arguments);
    return Made;
  case Operation::Load:
    noteLoad(Arguments);
    return Made;
  case Operation::Backward:
    backward(C, api::differentiatesReceiver(C)
                    ? Given.Receiver.Objects
                    : Given.Arguments.front().Objects);
    return Made;
  case Operation::Insert:
  case Operation::Emplace:
    unite(Acting, valuesIn(Made.Objects));
    return Made;
  case Operation::Gradient:
  case Operation::MutableGradient:
    ReadsGradients = true;
    for (auto &[Id, Each] : Drivers)
      Each.GradientsRead = true;
    return Made;
  default:
    break;
  }
  if (api::takesGradient(C)) {
    Summary.Differentiates = true;
    unite(BackwardRoots, valuesIn(Arguments));
    mayUpdate();
    return Made;
  }
  if (api::dropsLastBatch(C, Code.context())) {
    noteDropLast(Made.Objects, C.Site);
    noteDropLast(Given.Receiver.Objects, C.Site);
    return Made;
  }
  if (api::makesLoader(C))
    return droppingLoader(Arguments).value_or(Made);
  if (!api::isLibTorchs(C))
    return Made;
  return followTensors(C, Given, std::move(Made));
}

/// \p Objects, with what their members and captures hold.
Ids Tracer::reachedFrom(const Ids &Objects) const {
  llvm::DenseSet<ObjectId> Seen;
  for (Ids Pending = Objects; !Pending.empty();) {
    const ObjectId Id = Pending.pop_back_val();
    if (!Seen.insert(Id).second)
      continue;
    const Object &Each = Memory.object(Id);
    for (const CellId Member : Each.Members)
      llvm::append_range(Pending, Memory.load(Member));
    if (Each.Kind == Sort::Closure)
      for (const auto &[Lambda, Captured] : Captures)
        if (Lambda == Each.Site)
          llvm::append_range(Pending, Captured);
  }
  Ids Found(Seen.begin(), Seen.end());
  llvm::sort(Found);
  return Found;
}

/// Code that returns something from tensors alone is taken to compute it, as a
/// metric or a loss does. Any other may keep them, or differentiate them.
Value Tracer::callUnseen(const api::Call &C, const Operands &Given) {
  const Value Made = Interpreter::callUnseen(C, Given);
  const Ids Reached = reachedFrom(Given.objects());
  const Ids Values = valuesIn(Operands{{}, Given.Arguments}.objects());
  const QualType Type = C.Site->getType();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  const bool Predicts =
      Method && api::isModule(Method->getParent()) && api::canHoldState(Type);
  const bool HasOptimizer =
      llvm::any_of(C.Site->children(),
                   [&](const Stmt *S) {
                     const auto *E = dyn_cast_or_null<Expr>(S);
                     return E && reachOf(Code, E->getType()).Optimizers;
                   }) ||
      (C.Receiver && reachOf(Code, C.Receiver->getType()).Optimizers);
  const bool Computes = !Type->isVoidType() && C.Callee && !C.Virtual &&
                        !Code.isKnownLibrary(C.Callee) && !HasOptimizer;
  noteLateUse(Values, C.Site->getExprLoc());
  for (const ObjectId Id : Values)
    node(Id).Used = true;
  Summary.IsUnseen |= !Values.empty() && (!C.Callee || Code.isUsers(C.Callee));
  if (!Computes)
    unite(Lent, valuesIn(Reached));
  if (Method && !Method->isConst() && C.Operator != OO_Call)
    unite(Acting, Values);
  if (HasOptimizer || !C.Callee || Code.isKnownLibrary(C.Callee))
    mayUpdate();
  if (!Predicts) {
    Ids Modules = Reached;
    // It can reach a global without being given it.
    for (const auto &[Id, Cell] : ModeCells)
      if (const Object &Each = Memory.object(Id);
          Each.Origin == Birth::Existing && Each.PartOf.empty() && !Each.Source)
        unite(Modules, Id);
    setMode(Modules, api::Mode::Unknown, C.Site);
  }
  escapeDrivers(Reached);
  Copies.clear();
  for (const ObjectId Id : Made.Objects) {
    node(Id).Sources = Values;
    node(Id).State = Graph::Unknown;
  }
  return Made;
}

/// What the function's caller, or code that was not followed, can get at.
Ids Tracer::survivors() const {
  Ids Found = Result.Result;
  for (const CellId Id : Memory.cells()) {
    const Cell &Each = Memory.cell(Id);
    const auto *Variable = dyn_cast_or_null<VarDecl>(Each.Declaration);
    const bool IsCallers = isa_and_nonnull<ParmVarDecl>(Variable) &&
                           Variable->getDeclContext() == Root &&
                           (Variable->getType()->isReferenceType() ||
                            Variable->getType()->isPointerType());
    if (IsCallers || (Variable && Variable->hasGlobalStorage()) ||
        (Each.Owner && Memory.object(*Each.Owner).Origin != Birth::Built))
      llvm::append_range(Found, Memory.load(Id));
  }
  for (const auto &[Lambda, Captured] : Captures)
    if (!Result.Entered.contains(keyOf(Lambda->getCallOperator())))
      llvm::append_range(Found, Captured);
  return reachedFrom(Found);
}

ForwardSummary Tracer::trace(const FunctionDecl *Definition) {
  Root = Definition;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Definition);
      Method && Method->isInstance() && api::holdsGuard(Method->getThisType()))
    Gradients = GradMode::Unknown;
  startFunction(Definition);
  for (const ParmVarDecl *Parameter : Definition->parameters())
    releaseBlobs(Parameter);
  if (GaveUp)
    return Summary;

  const Ids Survivors = survivors();
  noteLateUse(Survivors, {});
  escapeDrivers(Survivors);
  const Fates Fate = fates(Survivors);
  judgeSums(Fate, judgePasses(Fate));
  judgeDrivers();

  const Ids Returned = valuesIn(Result.Result);
  if (Returned.empty())
    return Summary;
  const Node &First = node(Returned.front());
  if (llvm::all_of(Returned, [&](ObjectId Id) {
        return node(Id).Activated == First.Activated;
      })) {
    Summary.Ends = First.Activated;
    Summary.Applied = First.ActivatedAt;
  }
  Summary.CutsGraph = llvm::any_of(
      Returned, [&](ObjectId Id) { return node(Id).State == Graph::Cut; });
  return Summary;
}

} // namespace clang::nntidy::facts
