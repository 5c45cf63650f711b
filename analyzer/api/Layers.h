// The state that LibTorch's own layers have, and the options that decide it.
#pragma once

#include "api/Call.h"
#include "llvm/ADT/BitmaskEnum.h"

namespace clang::nntidy::api {
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What is lost when something is left out of the registry.
enum class State : unsigned {
  None = 0,
  Parameters = 1, ///< Tensors that should be trained, moved and saved.
  Buffers = 2,    ///< Tensors that should be moved and saved.
  Mode = 4,       ///< Behaviour that depends on `train()` and `eval()`.
  LLVM_MARK_AS_BITMASK_ENUM(Mode)
};

inline bool has(State Set, State Wanted) {
  return (Set & Wanted) != State::None;
}

enum class LayerOption : unsigned {
  None = 0,
  Affine = 1,
  RunningStatistics = 2,
  Dropout = 4,
  Stacked = 8, ///< A recurrent layer drops out only between its own layers.
  LLVM_MARK_AS_BITMASK_ENUM(Stacked)
};

/// The options that were set. One whose value is not known counts as on.
struct LayerSettings {
  LayerOption On = LayerOption::None, Off = LayerOption::None;

  /// Adds \p Later, which wins where both set an option.
  void apply(LayerSettings Later) {
    On = (On & ~Later.Off) | Later.On;
    Off = (Off & ~Later.On) | Later.Off;
  }
};

/// The option that a method of a layer's options sets.
LayerOption layerOptionOf(const Call &C);

/// The option that the first argument of a layer's constructor sets, or of its
/// options'.
LayerOption firstOptionOf(const CXXRecordDecl *Class,
                          ArrayRef<const Expr *> Arguments);

LayerSettings settingOf(LayerOption Option, std::optional<double> Value);

/// Whether this member of a layer has a tensor, whatever the layer's options.
bool isAlwaysDefined(const FieldDecl *Member);

State stateOfLayer(const CXXRecordDecl *Class, LayerSettings Settings = {});

} // namespace clang::nntidy::api
