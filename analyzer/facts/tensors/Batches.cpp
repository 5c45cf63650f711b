#include "facts/tensors/Batches.h"

#include "api/Runtime.h"
#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::DataPart;
using api::Operand;

Value Batches::valueOf(const Source &New) {
  const ObjectId Id = Memory.add({Sort::Snapshot, Birth::Built});
  Sources[Id] = New;
  return {{Id}};
}

std::optional<Batches::Source> Batches::sourceOf(const Value &Dataset) const {
  if (Dataset.Objects.size() != 1)
    return std::nullopt;
  const ObjectId Id = Dataset.Objects.front();
  if (const auto Found = Sources.find(Id); Found != Sources.end())
    return Found->second;
  return Memory.object(Id).Kind == Sort::Struct ? std::optional(Source{{{Id}}})
                                                : std::nullopt;
}

void Batches::constructed(Creation &New) {
  if (api::runtimePartOf(New.Type) == api::RuntimePart::Stream &&
      !New.Arguments.empty()) {
    const std::optional<Source> From = sourceOf(New.Arguments.front());
    New.Result = From && From->IsLoader ? valueOf(*From) : Types.valueOf({});
    return;
  }
  if (Collections.wrapperOf(New.Type) != api::Wrapper::Dataset || New.IsCopy)
    return;
  const SourceLocation Site =
      New.Site ? New.Site->getExprLoc() : SourceLocation();
  SmallVector<ListItem, 2> Example;
  const auto Add = [&](const api::TensorType &Type) {
    Example.push_back({{{Types.add({Type, Site, Site, Site})}}});
  };
  const DataPart Kind = api::dataPartOf(api::classOf(New.Type));
  if (Kind == DataPart::Digits) {
    Add({api::Sizes{1, 28, 28}, api::Dtype::Float, api::Device::Host});
    Add({api::Dims::scalar(), api::Dtype::Long, api::Device::Host});
  } else if (Kind == DataPart::Rows) {
    for (const auto &[Column, Written] :
         llvm::zip(New.Arguments, New.Written)) {
      const api::TensorType All =
          Types.operandOf(Column, Written->getType()).Type;
      Add({All.Shape.rank() > 0U ? api::Sizes(llvm::drop_begin(All.Shape.Axes))
                                 : api::Dims(),
           All.Element, All.Place});
    }
  } else if (Kind == DataPart::Loader && New.Written.size() == 3 &&
             New.Written[2]->isDefaultArgument()) {
    if (std::optional<Source> From = sourceOf(New.Arguments[0])) {
      From->IsLoader = From->IsStacked = true;
      From->HasSingleRows =
          api::asksForSingleRows(New.Written[1], Code.context());
      New.Result = valueOf(*From);
      return;
    }
  }
  New.Result = Example.empty()
                   ? Types.valueOf({})
                   : valueOf({Collections.valueOf(Collections.of(Example))});
}

/// Gives the step of `fit` or `evaluate` a batch, on the model's device.
void Batches::runStep(const Invocation &Call, const Ids &Step) {
  const api::LoopArguments At = api::loopArgumentsOf(Call.Syntax);
  const FunctionDecl *Function =
      Step.size() == 1 ? Memory.object(Step.front()).Function : nullptr;
  for (const std::optional<size_t> Loader : {At.Training, At.Validation}) {
    const std::optional<Source> From =
        Loader ? sourceOf(Call.Arguments[*Loader]) : std::nullopt;
    if (!Function || !From || !From->IsLoader)
      continue;
    const SmallVector<ListItem, 4> Parts =
        batchOf(*From, Call.site(), /*IsMoved=*/true);
    SmallVector<Value, 4> Given;
    for (const ListItem &Part : Parts)
      Given.push_back(Part.Held);
    if (Given.size() > 1 && Function->getNumParams() == 1)
      Given = {Collections.valueOf(Collections.of(Parts))};
    if (Given.size() == Function->getNumParams())
      Engine.explore([&] { Engine.callClosures(Step, Given, Call.site()); });
  }
}

/// A tuple makes way for its steps, which the engine then runs as it does any
/// function that a library is given.
void Batches::runSteps(Invocation &Call) {
  const size_t At = api::loopArgumentsOf(Call.Syntax).Step;
  Value &Steps = Call.Arguments[At];
  if (Collections.wrapperOf(Call.Written[At]->getType()) != api::Wrapper::Tuple)
    return runStep(Call, Steps.Objects);
  Ids All;
  Collections.forEachItem(Collections.listOf(Steps), [&](const ListItem &Each) {
    unite(All, Each.Held.Objects);
  });
  Steps = {All};
  for (const ObjectId Step : All)
    runStep(Call, {Step});
}

void Batches::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (llvm::is_contained({api::RuntimeCall::Fit, api::RuntimeCall::Evaluate},
                         api::runtimeCallOf(C)) &&
      !C.Site->isTypeDependent() && !Call.Arguments.empty())
    return runSteps(Call);
  if (Call.Through != Invocation::Library || C.Arguments.empty() ||
      (!api::mapsDataset(C) && !api::makesLoader(C)))
    return;
  std::optional<Source> From = sourceOf(Call.subject());
  if (!From)
    return;
  if (api::makesLoader(C)) {
    api::Application Use(C.Name, {}, Integers.symbolCount());
    Use.Operands = {
        Types.operandOf(Call.Arguments.back(), C.Arguments.back()->getType())};
    From->IsLoader = true;
    From->HasSingleRows = Use.Operands[0].Kind == Operand::Options &&
                          Use.size("batch_size", 1).is(1);
    return Call.standIn(valueOf(*From));
  }
  const DataPart Transform =
      api::dataPartOf(api::classOf(C.Arguments[0]->getType()));
  if (Transform == DataPart::Stack && !From->IsStacked) {
    From->IsStacked = true;
  } else if (Transform != DataPart::SameShape) {
    return;
  }
  From->IsNormalized |= Transform == DataPart::SameShape;
  Call.standIn(valueOf(*From));
}

Value Batches::exampleOf(const Source &From, const Expr *Site) {
  const Object &Dataset = Memory.object(From.Examples.Objects.front());
  if (Dataset.Kind != Sort::Struct)
    return From.Examples;
  const FunctionDecl *Getter =
      Dataset.Origin == Birth::Built
          ? Code.definitionOf(api::getterOf(Dataset.Class))
          : nullptr;
  return Getter && Engine.canEnter(Getter)
             ? Engine.enter(Getter, From.Examples.Objects, {Value()}, Site)
             : Value();
}

/// Empty if its parts are not known.
SmallVector<ListItem, 4> Batches::batchOf(const Source &From, const Expr *Site,
                                          bool IsMoved) {
  auto Parts = Collections.itemsOf(Collections.listOf(exampleOf(From, Site)));
  if (!Parts || !From.IsStacked)
    return {};
  // The last batch may be smaller.
  const api::Size Rows = From.HasSingleRows ? 1 : Integers.fresh("N");
  for (ListItem &Part : *Parts) {
    const Operand Example = Types.operandOf(Part.Held, Part.Type);
    TensorState Batch = Example.Kind == Operand::Tensor
                            ? Types.stateOf(Example.Tag)
                            : TensorState();
    api::Dims &Shape = Batch.Type.Shape;
    // `Normalize` broadcasts against (channels, 1, 1).
    if (From.IsNormalized && &Part == Parts->begin()) {
      if (Shape.Axes.size() < 3)
        Shape = {};
      if (Batch.Type.Element != api::Dtype::Float)
        Batch.Type.Element = api::Dtype::Unknown;
    }
    if (!Shape.IsOpen)
      Shape.Axes.insert(Shape.Axes.begin(), Rows);
    Batch.Factory = {};
    if (IsMoved)
      Batch.Type.Place = api::Device::Unknown;
    Part.Held = {{Types.add(std::move(Batch))}};
  }
  return *Parts;
}

void Batches::iterating(const CXXForRangeStmt *Site, Value &Elements) {
  const std::optional<Source> From = sourceOf(Elements);
  if (!From || !From->IsLoader)
    return;
  const SmallVector<ListItem, 4> Parts =
      batchOf(*From, Site->getRangeInit(), /*IsMoved=*/false);
  const ListId One =
      Collections.of({{Collections.valueOf(Collections.of(Parts))}});
  Elements = Parts.empty()
                 ? Value()
                 : Collections.valueOf(Collections.join(Lists::Empty, One));
}

} // namespace clang::nntidy::facts
