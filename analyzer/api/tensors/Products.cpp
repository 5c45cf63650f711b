// Matrix products.
#include "api/tensors/Rules.h"

#include "api/tensors/Dtypes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::api::rules {

static Dims product(Application &Use, Operand &Left, Operand &Right) {
  if (!Use.needAxes(Left, 1) || !Use.needAxes(Right, 1))
    return {};
  Dims A = Left.Type.Shape, B = Right.Type.Shape;
  // A vector and a matrix are multiplied along different axes.
  if (B.IsOpen && B.Axes.size() < 2)
    return {};
  const std::optional<Size> Columns =
      B.Axes.size() > 1 ? std::optional(B.Axes.pop_back_val()) : std::nullopt;
  Use.equate(A.Axes.pop_back_val(), B.Axes.pop_back_val(), Problem::Pair, &Left,
             &Right);
  Dims Shape = A;
  if (B.rank() != 0U) {
    const std::optional<Size> Rows =
        A.Axes.empty() ? std::nullopt : std::optional(A.Axes.pop_back_val());
    Shape = !Rows && A.IsOpen ? Dims() : Use.broadcast(A, B, &Left, &Right);
    Use.Column = Use.Row = nullptr;
    if (Rows)
      Shape.Axes.push_back(*Rows);
  }
  if (Columns)
    Shape.Axes.push_back(*Columns);
  return Shape;
}

/// All but `matmul` take certain ranks, and broadcast no batch.
static bool needFactors(Application &Use, Operand &Left, Operand &Right) {
  if (Use.Name == "matmul")
    return true;
  if (Use.Name.ends_with("bmm"))
    return Use.needRank(Left, 3) && Use.needRank(Right, 3) &&
           Use.equate(Left.Type.Shape.Axes[0], Right.Type.Shape.Axes[0],
                      Problem::Pair, &Left, &Right);
  return Use.needRank(Left, Use.Name == "dot" ? 1 : 2) &&
         Use.needRank(Right, Use.Name.ends_with("mm") ? 2 : 1);
}

void matmul(Application &Use) {
  if (needFactors(Use, Use.tensor(0), Use.tensor(1)))
    Use.yield(product(Use, Use.tensor(0), Use.tensor(1)));
}

void addedProduct(Application &Use) {
  if (needFactors(Use, Use.tensor(1), Use.tensor(2)))
    Use.yield(product(Use, Use.tensor(1), Use.tensor(2)));
}

void outer(Application &Use) {
  if (Use.needRank(Use.tensor(0), 1) && Use.needRank(Use.tensor(1), 1))
    Use.yield(Sizes{Use.shape(0).Axes[0], Use.shape(1).Axes[0]});
}

void einsum(Application &Use) {
  const Operand *Written = Use.find("equation");
  if (!Written || Written->Kind != Operand::Text)
    return;
  std::string Equation = Written->Word.str();
  std::erase(Equation, ' ');
  const auto [Inputs, Output] = StringRef(Equation).split("->");
  const auto Terms = llvm::to_vector(llvm::split(Inputs, ','));
  const SmallVector<Operand *, 4> Factors = Use.tensors();
  if (Terms.size() != Factors.size() || Inputs.size() == Equation.size())
    return;
  // A full stop stands for all the axes of an ellipsis.
  llvm::SmallDenseMap<char, std::pair<Dims, const Operand *>> Letters;
  const auto Meet = [&](char Letter, const Dims &Own, const Operand *In) {
    auto &[Shape, First] = Letters.try_emplace(Letter, Own, In).first->second;
    Shape = Use.broadcast(Shape, Own, First, In);
  };
  for (auto [Term, Factor] : llvm::zip(Terms, Factors)) {
    StringRef Named = Term;
    const bool HasEllipsis = Named.consume_front("...");
    if (Named.contains('.') ||
        !(HasEllipsis ? Use.needAxes(*Factor, Named.size())
                      : Use.needRank(*Factor, Named.size())))
      return;
    Dims Rest = Factor->Type.Shape;
    for (const char Letter : llvm::reverse(Named))
      Meet(Letter, Sizes{Rest.Axes.pop_back_val()}, Factor);
    Meet('.', Rest, Factor);
  }
  Use.Column = Use.Row = nullptr;
  StringRef Named = Output;
  Dims Shape = Named.consume_front("...") ? Letters['.'].first : Dims::scalar();
  for (const char Letter : Named) {
    if (Letter == '.' || !Letters.contains(Letter))
      return;
    Shape.Axes.append(Letters[Letter].first.Axes);
  }
  const Dtype Element = Factors.front()->Type.Element;
  const bool Agree = llvm::all_of(Factors, [&](const Operand *Each) {
    return Each->Type.Element == Element;
  });
  Use.yield(Shape, Agree && isFloating(Element) ? Element : Dtype::Unknown);
}

void linear(Application &Use) {
  Operand &Input = Use.tensor(0), &Weight = Use.tensor(1);
  if (Weight.Type.Shape.rank() != 2U || !Use.needAxes(Input, 1))
    return;
  Dims Shape = Input.Type.Shape;
  Use.equate(Shape.Axes.back(), Weight.Type.Shape.Axes[1], Problem::Features,
             &Input, &Weight);
  Shape.Axes.back() = Weight.Type.Shape.Axes[0];
  Use.yield(Shape);
}

void bilinear(Application &Use) {
  Operand &Weight = Use.tensor(2);
  if (!Use.needRank(Weight, 3))
    return;
  for (const size_t At : {0, 1})
    if (!Use.needAxes(Use.tensor(At), 1) ||
        !Use.equate(Use.shape(At).Axes.back(), Weight.Type.Shape.Axes[At + 1],
                    Problem::Features, &Use.tensor(At), &Weight))
      return;
  Dims Shape = Use.shape();
  Shape.Axes.back() = Weight.Type.Shape.Axes[0];
  Use.yield(Shape, resultDtype(DtypeRule::Matching, Use));
}

} // namespace clang::nntidy::api::rules
