#include "facts/summary/Rows.h"

#include "api/KeyGlob.h"
#include "facts/registry/Outline.h"

namespace clang::nntidy::facts {

Rows::Rows(TensorRun &Exact, ArrayRef<Modules::Forward> Trace)
    : Exact(Exact), Trace(Trace) {
  for (const auto &[Turn, Each] : llvm::enumerate(Trace))
    Turns[Each.Module].push_back(Turn);
}

std::vector<ShapeText> Rows::shapesOf(const Value &Held) {
  const api::Operand All = Exact.Types.operandOf(Held, {});
  std::vector<ShapeText> Shapes;
  const auto Add = [&](const auto &Self, const api::Operand &Each) -> void {
    for (const api::Operand &Part : Each.Parts)
      Self(Self, Part);
    if (Each.Kind != api::Operand::Tensor && Each.Kind != api::Operand::Unknown)
      return;
    // Nothing has a shape after an operation that throws.
    const api::Dims Shape = Each.Kind == api::Operand::Tensor &&
                                    !Exact.Types.stateOf(Each.Tag).Throws
                                ? Each.Type.Shape
                                : api::Dims();
    ShapeText &Axes = Shapes.emplace_back(Shape.IsOpen, "...");
    for (const api::Size &Axis : Shape.Axes)
      Axes.push_back(Axis.str(Names));
  };
  Add(Add, All);
  return Shapes;
}

/// A tied weight counts under its source.
static api::Size unlessTied(const api::Size &Count, Answer IsTied) {
  if (IsTied == Answer::Unknown)
    return {};
  return IsTied == Answer::Yes ? api::Size(0) : Count;
}

Rows::Visited Rows::visit(const ListItem &Parameter, const std::string &Key) {
  const ObjectId Id = Exact.Types.single(Parameter.Held).value_or(0);
  Visited Found{{Key, "parameter", {shapesOf({{Id}})}}, 0, /*Turn=*/0};
  if (const auto [Entry, IsNew] = Counted.try_emplace(Id, Key); IsNew)
    Found.Parameters = unlessTied(Exact.Types.stateOf(Id).Type.Shape.count(),
                                  Exact.Models.isTied(Id));
  else
    Found.Row.SameAs = Entry->second;
  Found.Row.Parameters = Found.Parameters.str(Names);
  return Found;
}

Rows::Visited Rows::visit(ObjectId Module, const std::string &Key) {
  const Heap &Memory = Exact.State.Memory;
  const CXXRecordDecl *Class = Memory.object(Module).Class;
  Visited Found{{Key, displayName(Exact.Code, Class)}};
  if (const auto [Entry, IsNew] = Counted.try_emplace(Module, Key); !IsNew) {
    Found.Row.SameAs = Entry->second.empty() ? Found.Row.Type : Entry->second;
    Found.Row.Parameters = "0";
    return Found;
  }
  for (const size_t Turn : Turns.lookup(Module)) {
    Found.Turn = std::min(Found.Turn, Turn);
    if (std::vector<ShapeText> Shapes = shapesOf(Trace[Turn].Result);
        !llvm::is_contained(Found.Row.Outputs, Shapes))
      Found.Row.Outputs.push_back(std::move(Shapes));
  }
  const Modules::Layer *Layer = Exact.Models.layerOf(Module);
  for (const api::Weight &Each :
       Layer ? ArrayRef(Layer->Weights) : ArrayRef<api::Weight>())
    if (Each.IsParameter && !Each.Copies.is(0))
      Found.Parameters =
          Found.Parameters +
          unlessTied(Each.Copies * api::productOf(Each.Shape),
                     Each.Name == "weight" ? Exact.Models.isTied(Module)
                                           : Answer::No);
  const ListId Children = Exact.Models.childrenOf(Module);
  const bool IsCertain = llvm::all_of(
      Exact.Collections.partsOf(Children),
      [](const ListPart &Each) { return Each.Kind == ListPart::One; });
  const bool IsLibrarys = Class && api::inTorchNamespace(Class);
  if (!Layer && !api::isFunctionalLayer(Class) &&
      (!IsCertain || api::layerOf(Class)))
    Found.Parameters = {};
  std::vector<Visited> Parts;
  size_t Position = 0;
  Exact.Collections.forEachItem(Children, [&](const ListItem &Child) {
    const Term &Named = Exact.State.Table[Child.Key];
    std::string Own = Named.Kind == Term::Text ? Named.Name.str() : "*";
    if (!Child.Key && (IsCertain || !IsLibrarys))
      Own = std::to_string(Position);
    ++Position;
    const Ids Held =
        Memory.only(Sort::Module, Exact.Models.existing(Child.Held));
    const std::string Path = api::keyWithin(Key, Own);
    for (const ObjectId Id : Held)
      Parts.push_back(visit(Id, Path));
    if (Held.size() > 1)
      Found.Parameters = {};
    else if (Held.empty() && Child.IsParameter &&
             Exact.Types.single(Child.Held))
      Parts.push_back(visit(Child, Path));
  });
  llvm::stable_sort(Parts, [](const Visited &A, const Visited &B) {
    return A.Turn < B.Turn;
  });
  for (Visited &Part : Parts) {
    Found.Parameters = Found.Parameters + Part.Parameters;
    if (Part.Turn > 0)
      Found.Turn = std::min(Found.Turn, Part.Turn);
    Found.Row.Parts.push_back(std::move(Part.Row));
  }
  Found.Row.Parameters = Exact.Integers.resolved(Found.Parameters).str(Names);
  return Found;
}

} // namespace clang::nntidy::facts
