// What is known of each tensor, and of the options and devices that make them.
#pragma once

#include "facts/tensors/Lists.h"
#include "facts/tensors/Numbers.h"
#include "facts/tensors/TensorFacts.h"

namespace clang::nntidy::facts {

/// What a tensor's values are, for the checks that need no exception.
struct Meaning {
  /// The output of a layer that it holds unchanged, counting from 1.
  unsigned Raw = 0;
  /// The broadcast of a column against a row that it comes from; the same.
  unsigned Square = 0;
  /// A softmax over the first axis.
  SourceLocation OverBatch = {};
  /// The call that gave it an axis of 1.
  const Expr *Widened = nullptr;
  /// The tensor that it is a view of.
  std::optional<ObjectId> Rearranged = std::nullopt;

  bool operator==(const Meaning &) const = default;
};

struct TensorState {
  api::TensorType Type = {};
  SourceLocation ShapeFrom = {}, DtypeFrom = {}, DeviceFrom = {},
                 LayoutFrom = {};
  Meaning Values = {};
  HostFactory Factory = {};
  /// The class of the layer, if it is a layer's weight.
  StringRef Layer = {};
  /// It has been in a fault, or comes from one, and so raises no more.
  bool IsSpoiled = false;
  /// It is computed from an operation that throws.
  bool Throws = false;
  /// The first tensor that had its shape; 0 stands for itself.
  ObjectId ShapeSince = 0;
};

class Tensors final : public Domain {
public:
  Tensors(Interpreter &Engine, Numbers &Integers, Lists &Collections);

  // Tensors.cpp

  ObjectId add(TensorState New);
  /// One object for all that \p Tensor may be. Nothing if it is undefined.
  std::optional<ObjectId> single(const Value &Tensor);
  /// With all that has been learned of its sizes.
  TensorState stateOf(ObjectId Id) const;
  void set(ObjectId Id, TensorState New);

  /// A tensor that is not dense has gone where it is not followed, so that what
  /// comes from there need not be dense either.
  void loseLayouts(const Ids &Objects);

  /// A tensor's `Tag` is its object. \p Type is null for a tensor or a module.
  api::Operand operandOf(const Value &Given, QualType Type);
  Value valueOf(api::Operand Snapshot);
  /// Lets a layer stand for its options.
  void setOptions(ObjectId Layer, api::Operand Options) {
    Snapshots[Layer] = std::move(Options);
  }

  // Settings.cpp

  /// Options with the \p Given values, named by the parameters of \p Maker.
  api::Operand optionsFrom(const FunctionDecl *Maker, const Operands &Given);
  /// The dtype and the device that the arguments of a call name.
  api::Operand placementFrom(const Operands &Given);

private:
  void unseen(const UnseenCode &Code) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  api::Operand numberOf(TermId Id, QualType Type) const;
  api::Operand snapshotOf(const Ids &Objects) const;
  void nameAxes(TensorState &Of);

  // Settings.cpp
  void constructed(Creation &New) override;
  void calling(Invocation &Call) override;
  void evaluated(const Expr *Site, Value &Found) override;
  void callOnOptions(Invocation &Call);
  void callOnBox(Invocation &Call);

  Numbers &Integers;
  Lists &Collections;
  PathMap<ObjectId, TensorState> States;
  /// By the states that were joined, which never move.
  std::map<SmallVector<const TensorState *, 2>, ObjectId> Joined;
  llvm::DenseMap<ObjectId, api::Operand> Snapshots;
  size_t Breadth = 1;
  bool HasLostLayout = false;
};

} // namespace clang::nntidy::facts
