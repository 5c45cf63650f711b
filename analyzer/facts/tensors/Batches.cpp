#include "facts/tensors/Batches.h"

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
  } else if (Kind == DataPart::Rows && New.Arguments.size() == 1) {
    const Operand All =
        Types.operandOf(New.Arguments[0], New.Written[0]->getType());
    if (All.Type.Shape.rank() > 0U)
      Add({api::Sizes(llvm::drop_begin(All.Type.Shape.Axes)), All.Type.Element,
           All.Type.Place});
  }
  New.Result = Example.empty()
                   ? Types.valueOf({})
                   : valueOf({Collections.valueOf(Collections.of(Example))});
}

void Batches::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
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

void Batches::iterating(const CXXForRangeStmt *Site, Value &Elements) {
  const std::optional<Source> From = sourceOf(Elements);
  if (!From || !From->IsLoader)
    return;
  auto Parts = Collections.itemsOf(
      Collections.listOf(exampleOf(*From, Site->getRangeInit())));
  Elements = {};
  if (!Parts || Parts->empty() || !From->IsStacked)
    return;
  // The last batch may be smaller.
  const api::Size Rows = From->HasSingleRows ? 1 : Integers.fresh("N");
  for (ListItem &Part : *Parts) {
    const Operand Example = Types.operandOf(Part.Held, Part.Type);
    TensorState Batch = Example.Kind == Operand::Tensor
                            ? Types.stateOf(Example.Tag)
                            : TensorState();
    api::Dims &Shape = Batch.Type.Shape;
    // `Normalize` broadcasts against (channels, 1, 1).
    if (From->IsNormalized && &Part == Parts->begin()) {
      if (Shape.Axes.size() < 3)
        Shape = {};
      if (Batch.Type.Element != api::Dtype::Float)
        Batch.Type.Element = api::Dtype::Unknown;
    }
    if (!Shape.IsOpen)
      Shape.Axes.insert(Shape.Axes.begin(), Rows);
    Batch.Factory = {};
    Part.Held = {{Types.add(std::move(Batch))}};
  }
  const ListId One =
      Collections.of({{Collections.valueOf(Collections.of(*Parts))}});
  Elements = Collections.valueOf(Collections.join(Lists::Empty, One));
}

} // namespace clang::nntidy::facts
