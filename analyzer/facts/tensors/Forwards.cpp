// Running a module: a layer by its rule, a `Sequential` layer by layer, and the
// user's by its `forward`.
#include "facts/tensors/Modules.h"

#include "api/Library.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::Operand;

/// Runs each of several things that the program may have built, as a branch.
///
/// The caller may know which one it is, and give an input that only fits that.
/// So unless all fail, only the faults count that they have with any input.
Value Modules::runEach(
    size_t Count, llvm::function_ref<Value(size_t, ArrayRef<ListItem>)> Run,
    ArrayRef<ListItem> Arguments, bool MayDependOnInput) {
  if (Count == 1)
    return Run(0, Arguments);
  const Faults::Count Before = Reports.count();
  SmallVector<size_t, 2> Failing;
  std::optional<Value> Result;
  size_t Next = 0;
  const auto RunNext = [&] {
    const Faults::Count Found = Reports.count();
    addTo(Result, Run(Next, Arguments));
    if (Reports.count() != Found)
      Failing.push_back(Next);
    ++Next;
  };
  Engine.branch(SmallVector<llvm::function_ref<void()>, 2>(Count, RunNext));
  if (!MayDependOnInput || Failing.size() == Count)
    return Result.value_or(Value());
  Reports.dropSince(Before);
  SmallVector<ListItem, 4> Unknown(Arguments);
  for (ListItem &Each : Unknown)
    Each.Held = {Each.Type.isNull()
                     ? Ids{Types.add({})}
                     : Engine.materialize(Each.Type, Birth::Unknown, nullptr)};
  for (const size_t Index : Failing)
    Engine.explore([&] { Run(Index, Unknown); });
  return Result.value_or(Value());
}

Value Modules::unknownResult(const Operations::Place &At) {
  if (At.Result.isNull())
    return {{Types.add({})}};
  return {Engine.materialize(At.Result, Birth::Unknown, At.Site)};
}

Value Modules::runLayer(ObjectId Module, ArrayRef<ListItem> Arguments,
                        Operations::Place At) {
  const Layer *Known = layerOf(Module);
  if (!Known || Arguments.empty())
    return unknownResult(At);
  api::Application Use = Applies.begin(Known->Rule.Operation);
  Use.IsFunctional = true;
  const FunctionDecl *Forward =
      api::forwardOf(api::layerOf(Memory.object(Module).Class));
  for (const auto &[Index, Each] : llvm::enumerate(Arguments)) {
    Operand &Added =
        Use.Operands.emplace_back(Types.operandOf(Each.Held, Each.Type));
    Added.Name = Index > 0 && Forward && Index < Forward->getNumParams()
                     ? Forward->getParamDecl(Index)->getName()
                     : "input";
  }
  if (Use.Operands.front().Kind != Operand::Tensor)
    return unknownResult(At);
  if (const std::optional<TensorState> Weight = weightOf(Module, "")) {
    Use.Operands.push_back(Types.operandOf({{Types.add(*Weight)}}, {}));
    Use.Operands.back().Name = "weight";
  }
  Use.Operands.push_back(Known->Options);
  At.Layer = Known->Class;
  At.Built = Known->Built;
  if (Forward)
    At.Result = Forward->getReturnType();
  return Applies.apply(*api::ruleFor(Known->Rule.Operation), Use, At);
}

/// \p IsFirst if no layer with weights has run on the arguments yet.
Value Modules::runSequence(ListId Sequence, SmallVector<ListItem, 4> Arguments,
                           const Operations::Place &At, bool IsFirst) {
  const Operations::Place Inner{At.Site};
  for (const ListPart &Part : Collections.partsOf(Sequence)) {
    Value Result;
    if (Part.Kind == ListPart::One) {
      Result = run(Part.Element.Held, Arguments, Inner);
      IsFirst &= llvm::all_of(Part.Element.Held.Objects, [&](ObjectId Id) {
        return layerOf(Id) && layerOf(Id)->Weights.empty();
      });
    } else if (Part.Kind == ListPart::Either) {
      const auto RunSide = [&](size_t Side, ArrayRef<ListItem> Given) {
        return runSequence(Part.Sides[Side], SmallVector<ListItem, 4>(Given),
                           At, IsFirst);
      };
      Result = runEach(2, RunSide, Arguments, IsFirst);
    }
    Arguments = {{Result.Objects.empty() ? Value{{Types.add({})}} : Result}};
  }
  return Arguments.size() == 1 ? Value{Arguments.front().Held.Objects}
                               : Value{{Types.add({})}};
}

SmallVector<const FunctionDecl *, 1> forwardsOf(const CXXRecordDecl *Class) {
  SmallVector<const FunctionDecl *, 1> Found;
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    for (const Decl *Member : Each->decls())
      if (api::isForward(Member->getAsFunction()))
        Found.push_back(Member->getAsFunction());
    return !Found.empty();
  });
  return Found;
}

/// The only one that takes \p Count arguments.
static const FunctionDecl *forwardFor(const CXXRecordDecl *Class,
                                      size_t Count) {
  SmallVector<const FunctionDecl *, 1> Found = forwardsOf(Class);
  llvm::erase_if(Found, [&](const FunctionDecl *Each) {
    return Count < Each->getMinRequiredArguments() ||
           Count > Each->getNumParams();
  });
  return Found.size() == 1 ? Found.front() : nullptr;
}

Value Modules::runOne(ObjectId Module, ArrayRef<ListItem> Arguments,
                      const Operations::Place &At) {
  const CXXRecordDecl *Class = Memory.object(Module).Class;
  if (Memory.object(Module).Kind != Sort::Module || !Class ||
      !Class->hasDefinition())
    return unknownResult(At);
  // A call that names a `forward` of a base runs that one.
  const api::Call *Named = At.Call && api::isForward(At.Call->Syntax.Callee)
                               ? &At.Call->Syntax
                               : nullptr;
  const FunctionDecl *Forward =
      Named ? Named->Callee : forwardFor(Class, Arguments.size());
  SmallVector<Value, 4> Given;
  for (const ListItem &Each : Arguments)
    Given.push_back(Each.Held);
  if (Forward && Code.isUsers(Forward)) {
    const FunctionDecl *Definition =
        Named ? Engine.definitionFor(*Named, {Module})
              : Code.definitionOf(Forward);
    const bool MayBeOverridden = !Named &&
                                 cast<CXXMethodDecl>(Forward)->isVirtual() &&
                                 Memory.object(Module).Origin != Birth::Built;
    if (Definition && !MayBeOverridden && Engine.canEnter(Definition, {Module}))
      return Engine.enter(Definition, {Module}, Given, At.Site);
    return unknownResult(At);
  }
  if (api::isSequential(Class) && (Named || api::inTorchNamespace(Class))) {
    checkSequence(childrenOf(Module), Arguments.size(), At);
    return runSequence(childrenOf(Module), SmallVector<ListItem, 4>(Arguments),
                       At, /*IsFirst=*/true);
  }
  const auto Applied = Functions.find(Module);
  if (Applied == Functions.end() || Applied->second.empty())
    return Forward ? runLayer(Module, Arguments, At) : unknownResult(At);
  SmallVector<ListItem, 4> Bound(Arguments);
  Bound.append(Applied->second.begin() + 1, Applied->second.end());
  const Ids Closures = Applied->second.front().Held.Objects;
  const FunctionDecl *Function =
      Closures.size() == 1 ? Memory.object(Closures.front()).Function : nullptr;
  std::optional<Value> Result;
  if (Code.isKnownLibrary(Function) && Function->getNumParams() == Bound.size())
    Result = Applies.call(Function, api::tensorOperationOf(Function), Bound,
                          {At.Site});
  else if (Bound.size() == Given.size())
    Result = Engine.callClosures(Closures, Given, At.Site);
  return Result ? *Result : unknownResult(At);
}

/// Whether a loop outside any model runs a whole model once more, which would
/// cost much and show little.
bool Modules::isRepetition(const Invocation &Call) {
  const Ids Models = existing(Call.Receiver);
  return Depth == 0 && !Trace && Models.size() == 1 &&
         !layerOf(Models.front()) && !api::isForward(Engine.function()) &&
         !Ran.insert({Call.site(), Models.front()}).second &&
         !Engine.lastIterations().empty();
}

Value Modules::run(const Value &Module, ArrayRef<ListItem> Arguments,
                   const Operations::Place &At) {
  const Ids Choices = existing(Module);
  if (Choices.empty() || Choices.size() > limits::Alternatives ||
      !Engine.spend())
    return unknownResult(At);
  const auto RunChoice = [&](size_t Index, ArrayRef<ListItem> Given) {
    const size_t Row = Trace ? Trace->size() : 0;
    if (Trace)
      Trace->push_back({Choices[Index]});
    const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    // A container may hold itself.
    Value Result = Depth > limits::CallDepth
                       ? unknownResult(At)
                       : runOne(Choices[Index], Given, At);
    if (Trace)
      (*Trace)[Row].Result = Result;
    return Result;
  };
  return runEach(Choices.size(), RunChoice, Arguments,
                 /*MayDependOnInput=*/true);
}

} // namespace clang::nntidy::facts
