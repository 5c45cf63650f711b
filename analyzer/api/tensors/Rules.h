// The rules for what LibTorch's operations and layers do to a tensor's type.
// `Rules.def` has the table, and a test holds each row against LibTorch.
#pragma once

#include "api/tensors/Application.h"

namespace clang::nntidy::api {

/// Yields the shapes of the results, or nothing if they are not known.
using ShapeRule = void(Application &);

enum class DtypeRule {
  Own, ///< The shape's rule sets it, or it is not known.
  First,
  Promoted,
  Fractional, ///< Promoted, and the default dtype in place of an integer.
  Summed,     ///< `int64` in place of a smaller integer.
  Floating,   ///< That of the first, which must be floating.
  Matching,   ///< That of all tensors, which must agree.
  Weighted,   ///< That of the first and of the weight, which must agree.
  Bool,
  Long,
};

enum class DeviceRule {
  Own,
  First,
  Shared, ///< All tensors must be on one, but for scalars on the CPU.
};

/// What the values of a result are to those of the first operand.
enum class Values {
  New,
  Kept,       ///< The same, perhaps in another order or dtype.
  Pointwise,  ///< Each comes from those at its own position.
  Reduced,    ///< Sums or means.
  Raw,        ///< A layer's output, which may be any number.
  Normalized, ///< A softmax or its logarithm.
  Loss,
};

struct Rule {
  ShapeRule *Shape;
  DtypeRule Element;
  DeviceRule Place;
  Values Gives;
};

/// Null if there is none. The name is that of the form that is not in place.
const Rule *ruleFor(StringRef Operation);

/// Fills in the conclusions of \p Use.
void apply(const Rule &How, Application &Use);

/// A parameter or buffer that a layer makes.
struct Weight {
  StringRef Name;
  Sizes Shape;
  /// How many like it there are.
  Size Copies = 1;
  bool IsParameter = true;
};
using Weights = SmallVector<Weight, 2>;

/// Also checks the layer's options, which are the operands.
using WeightsRule = Weights(Application &);

struct LayerRule {
  /// Its `forward`, which is given its options and weights as well.
  StringRef Operation;
  WeightsRule *Makes;
};

/// \p Layer is a name such as `Conv2d`.
std::optional<LayerRule> layerRuleFor(StringRef Layer);

// NOLINTBEGIN(readability-redundant-declaration): rows share their rules.
namespace rules {
#define NNTIDY_RULE(NAMES, SHAPE, DTYPE, DEVICE, VALUES) ShapeRule SHAPE;
#define NNTIDY_LAYER(NAMES, OPERATION, WEIGHTS) WeightsRule WEIGHTS;
#include "api/tensors/Rules.def"
} // namespace rules
// NOLINTEND(readability-redundant-declaration)

} // namespace clang::nntidy::api
