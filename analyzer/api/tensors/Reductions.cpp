// Operations that take axes away.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

/// The shape of \p Of without the axes \p Gone, or with ones for them.
static Dims reduced(Application &Use, Operand &Of,
                    const std::optional<Sizes> &Gone) {
  const std::optional<bool> Keeps = Use.flag("keepdim", false);
  const Dims &Shape = Of.Type.Shape;
  if (!Gone || !Keeps)
    return {};
  if (Gone->empty())
    return *Keeps ? Dims(Sizes(Shape.Axes.size(), 1), Shape.IsOpen)
                  : Dims::scalar();
  // An open shape grows while it is asked, so positions are taken afterwards.
  for (const Size &Dim : *Gone)
    Use.axis(Of, Dim.constant());
  SmallVector<size_t, 4> Positions;
  for (const Size &Dim : *Gone) {
    const std::optional<size_t> At = Use.axis(Of, Dim.constant());
    if (!At)
      return Shape.rank() == 0U ? Shape : Dims();
    Positions.push_back(*At);
  }
  Dims Left({}, Shape.IsOpen);
  for (const auto &[At, Axis] : llvm::enumerate(Shape.Axes))
    if (!llvm::is_contained(Positions, At))
      Left.Axes.push_back(Axis);
    else if (*Keeps)
      Left.Axes.emplace_back(1);
  return Left;
}

void reduce(Application &Use) {
  const Operand *Dim = Use.find("dim");
  // `any` takes an empty list for no axis, where the others take it for all.
  if (Dim && Dim->Kind == Operand::List && Dim->Parts.empty() &&
      (Use.Name == "any" || Use.Name == "all"))
    return;
  Use.yield(reduced(Use, Use.tensor(0), Use.list("dim")));
  if (const Dtype Element = Use.tensor(0).Type.Element;
      (Use.Name == "any" || Use.Name == "all") && Element != Dtype::Unknown)
    Use.Results.front().Element =
        Element == Dtype::Byte ? Element : Dtype::Bool;
}

void extreme(Application &Use) {
  if (Use.find("other"))
    return broadcast(Use);
  const Dims Left = reduced(Use, Use.tensor(0), Use.list("dim"));
  Use.yield(Left);
  Use.yield(Left, Dtype::Long);
}

void ranked(Application &Use) {
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  Dims Shape = Use.shape();
  if (Use.Name == "topk" && At) {
    const Size Count = Use.size("k");
    if ((Count - Shape.Axes[*At]).constant() > 0)
      Use.fail({Problem::Index, &Use.tensor(0), nullptr, Use.text(Count),
                Use.text(Shape.Axes[*At])});
    Shape.Axes[*At] = Count;
  } else if (Use.Name == "topk") {
    Shape = {Sizes(Shape.Axes.size()), Shape.IsOpen};
  }
  Use.yield(Shape);
  Use.yield(Shape, Dtype::Long);
}

void multinomial(Application &Use) {
  if (!Use.needAxes(Use.tensor(0), 1))
    return;
  Dims Shape = Use.shape();
  Shape.Axes.back() = Use.size("num_samples");
  Use.yield(Shape);
}

void distance(Application &Use) {
  Operand Both = Use.tensor(0);
  Both.Type.Shape =
      Use.broadcast(Use.shape(0), Use.shape(1), &Use.tensor(0), &Use.tensor(1));
  Use.Column = Use.Row = nullptr;
  if (Use.Failed)
    return;
  const Size Dim = Use.Name == "pairwise_distance" ? -1 : Use.size("dim", 1);
  Use.yield(reduced(Use, Both, Sizes{Dim}));
  const Operand *First = &Use.tensor(0);
  if (Use.Failed)
    Use.Failed->First = First;
}

} // namespace clang::nntidy::api::rules
