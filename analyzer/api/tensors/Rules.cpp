#include "api/tensors/Rules.h"

#include "api/tensors/Dtypes.h"
#include "api/tensors/Layouts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::api {

static std::string withRank(StringRef Name, char Rank) {
  std::string Text = Name.str();
  std::ranges::replace(Text, '#', Rank);
  return Text;
}

static void forEachName(StringRef Names,
                        llvm::function_ref<void(StringRef, char)> Visit) {
  for (const StringRef Name : llvm::split(Names, ' '))
    for (const char Rank : StringRef(Name.contains('#') ? "123" : "0"))
      Visit(withRank(Name, Rank), Rank);
}

namespace {

struct Tables {
  llvm::StringMap<Rule> Operations;
  llvm::StringMap<LayerRule> Layers;

  void add(StringRef Names, Rule Row) {
    forEachName(Names, [&](StringRef Name, char) { Operations[Name] = Row; });
  }

  void add(StringRef Names, StringRef Operation, WeightsRule *Makes) {
    forEachName(Names, [&](StringRef Name, char Rank) {
      Layers[Name] = {Operations.find(withRank(Operation, Rank))->first(),
                      Makes};
    });
  }

  Tables() {
#define NNTIDY_RULE(NAMES, SHAPE, DTYPE, DEVICE, VALUES)                       \
  add(NAMES,                                                                   \
      {rules::SHAPE, DtypeRule::DTYPE, DeviceRule::DEVICE, Values::VALUES});
#define NNTIDY_LAYER(NAMES, OPERATION, WEIGHTS)                                \
  add(NAMES, OPERATION, rules::WEIGHTS);
#include "api/tensors/Rules.def"
  }
};

} // namespace

static const Tables &tables() {
  static const Tables All;
  return All;
}

const Rule *ruleFor(StringRef Operation) {
  const auto Found = tables().Operations.find(Operation);
  return Found == tables().Operations.end() ? nullptr : &Found->second;
}

std::optional<LayerRule> layerRuleFor(StringRef Layer) {
  const auto Found = tables().Layers.find(Layer);
  return Found == tables().Layers.end() ? std::nullopt
                                        : std::optional(Found->second);
}

static Device sharedDevice(const Rule &How, Application &Use) {
  const Operand *Known = nullptr;
  bool IsAnyUnknown = false;
  SmallVector<Operand *, 4> All = Use.tensors();
  if (Operand *Weight = Use.tensor("weight pos_weight"))
    All.push_back(Weight);
  for (const Operand *Each : All) {
    const auto &[Shape, Element, Place, Memory] = Each->Type;
    const bool MayBeScalar =
        Shape.Axes.empty() && (!Shape.IsOpen || How.Gives != Values::Loss);
    IsAnyUnknown |= Place == Device::Unknown;
    if (Place == Device::Unknown ||
        (Place == Device::Host && (MayBeScalar || Shape.count().is(0))))
      continue;
    if (Known && clash(Known->Type.Place, Place))
      Use.fail({Problem::MixedDevices, Known, Each});
    Known = Known ? Known : Each;
  }
  if (Known)
    return Known->Type.Place;
  return IsAnyUnknown || Use.tensors().empty() ? Device::Unknown : Device::Host;
}

/// Such a result must fit into the tensor that is written.
static void checkInPlace(Application &Use) {
  const Operand &Self = Use.tensor(0), &Other = Use.tensor(1);
  const Dims &Own = Self.Type.Shape, &Grown = Use.Results.front().Shape;
  if (!Own.IsOpen && (Grown.Axes.size() > Own.Axes.size() ||
                      llvm::any_of(llvm::zip(llvm::reverse(Own.Axes),
                                             llvm::reverse(Grown.Axes)),
                                   [](const auto &Both) {
                                     return std::get<0>(Both).is(1) &&
                                            differ(std::get<1>(Both), 1);
                                   })))
    Use.fail({Problem::Growth, &Self, &Other});
  if (isFloating(Use.Results.front().Element))
    Use.needFloating(Self);
  Use.Column = Use.Row = nullptr;
}

void apply(const Rule &How, Application &Use) {
  How.Shape(Use);
  const Dtype Element = resultDtype(How.Element, Use);
  // LibTorch skips many of its checks for a tensor with no elements.
  if (How.Shape != rules::cat &&
      llvm::any_of(Use.tensors(), [](const Operand *Each) {
        return llvm::any_of(Each->Type.Shape.Axes,
                            [](const Size &Axis) { return Axis.is(0); });
      })) {
    Use.Failed.reset();
    Use.Learned.clear();
    if (How.Shape != rules::convert)
      Use.Results.clear();
    return;
  }
  const Device Place = How.Place == DeviceRule::Shared
                           ? sharedDevice(How, Use)
                           : Use.tensor(0).Type.Place;
  if (Use.Results.empty())
    Use.yield({});
  for (TensorType &Result : Use.Results) {
    if (Result.Element == Dtype::Unknown)
      Result.Element = Element;
    if (How.Place != DeviceRule::Own)
      Result.Place = Place;
    if (Use.Around.MayAutocast && isFloating(Result.Element) &&
        How.Place != DeviceRule::Own && How.Gives != Values::Kept)
      Result.Element = Dtype::Unknown;
  }
  if (!Use.Failed)
    for (TensorType &Result : Use.Results)
      Result.Memory = layoutOf(How, Use, Result.Shape);
  if (Use.IsInPlace && How.Gives == Values::Pointwise)
    checkInPlace(Use);
}

} // namespace clang::nntidy::api
