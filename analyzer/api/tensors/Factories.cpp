// Operations that make a tensor, or give it another dtype or device.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace clang::nntidy::api::rules {

/// Yields \p Made, with the dtype and device that the operands name.
static void place(Application &Use, TensorType Made) {
  for (const Operand &Each : Use.Operands) {
    if (Each.Kind == Operand::Unknown &&
        llvm::is_contained({"options", "dtype", "device"}, Each.Name))
      Made = {Made.Shape};
    if (Each.NamesDtype)
      Made.Element = Each.Type.Element;
    if (Each.NamesDevice)
      Made.Place = Each.Type.Place;
  }
  Use.Results.push_back(std::move(Made));
}

static void make(Application &Use, Dims Shape, Dtype Element) {
  place(Use, {std::move(Shape), Element, Device::Host});
}

static Dims sizeOf(Application &Use) {
  const std::optional<Sizes> Given = Use.list("size sizes");
  return Given ? *Given : Use.find("size sizes")->Type.Shape;
}

/// The dtype that LibTorch infers from a number.
static Dtype inferred(Application &Use, const Operand *Number) {
  const Dtype Type = Number ? Number->Type.Element : Dtype::Unknown;
  if (isFloating(Type))
    return Use.Around.DefaultDtype;
  return Type == Dtype::Bool || Type == Dtype::Unknown ? Type : Dtype::Long;
}

void blank(Application &Use) {
  make(Use, sizeOf(Use), Use.Around.DefaultDtype);
}

void like(Application &Use) { place(Use, Use.tensor(0).Type); }

void beside(Application &Use) {
  const TensorType &Own = Use.tensor(0).Type;
  place(Use, {sizeOf(Use), Own.Element, Own.Place});
}

void full(Application &Use) {
  make(Use, sizeOf(Use), inferred(Use, Use.find("fill_value")));
}

void randperm(Application &Use) {
  make(Use, Sizes{Use.size("n")}, Dtype::Long);
}

void arange(Application &Use) {
  Dtype Element = Dtype::Long;
  double Bounds[] = {0, 0, 1};
  bool IsConstant = true;
  for (const auto &[Name, Bound] :
       llvm::zip(std::array{"start", "end", "step"}, Bounds))
    if (const Operand *Given = Use.find(Name)) {
      Element = promote(Element, inferred(Use, Given));
      IsConstant &= Given->Real.has_value();
      Bound = Given->Real.value_or(0);
    }
  const Size Step = Use.size("step", 1);
  Size Count = (Use.size("end") - Use.size("start", 0) + Step - 1) / Step;
  // Fractional bounds are cut off first if an integer dtype is asked for.
  if (const double Steps = std::ceil((Bounds[1] - Bounds[0]) / Bounds[2]);
      IsConstant && Steps >= 0 && Steps < 1e15)
    Count = static_cast<int64_t>(Steps);
  make(Use, Sizes{Count}, Element);
  if (Element != Dtype::Long && !isFloating(Use.Results.front().Element))
    Use.Results.front().Shape = Dims::ofRank(1);
}

void steps(Application &Use) {
  make(Use, Sizes{Use.size("steps")}, Use.Around.DefaultDtype);
}

void eye(Application &Use) {
  make(Use, Sizes{Use.size("n"), Use.size("m", Use.size("n"))},
       Use.Around.DefaultDtype);
}

void scalar(Application &Use) {
  make(Use, Dims::scalar(), Use.Around.DefaultDtype);
}

void literal(Application &Use) {
  Sizes Axes;
  const Operand *Part = &Use.Operands.front();
  for (; Part->Kind == Operand::List && !Part->Parts.empty();
       Part = &Part->Parts.front())
    Axes.emplace_back(static_cast<int64_t>(Part->Parts.size()));
  Dtype Element = Part->Type.Element;
  // A vector of numbers, whose length is not known.
  if (Part->Kind != Operand::Number)
    Axes.emplace_back();
  const Dims Shape = Element == Dtype::Unknown ? Dims() : Axes;
  if (llvm::is_contained({Dtype::Int, Dtype::Float, Dtype::Double}, Element))
    Element = inferred(Use, Part);
  make(Use, Shape, Element);
}

void convert(Application &Use) {
  TensorType Made = Use.tensor(0).Type;
  if (Use.Name == "cpu" || Use.Name == "cuda")
    Made.Place = Use.Name == "cpu" ? Device::Host : Device::Other;
  if (const Operand *Other = Use.tensor("other"))
    Made = {Made.Shape, Other->Type.Element, Other->Type.Place};
  place(Use, Made);
}

} // namespace clang::nntidy::api::rules
