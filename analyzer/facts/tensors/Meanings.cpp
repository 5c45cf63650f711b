#include "facts/tensors/Meanings.h"

#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::Operand;
using api::Values;

void Meanings::overwrite(ObjectId Tensor) {
  Outputs[Types.stateOf(Tensor).Values.Raw].IsOverwritten = true;
}

void Meanings::useAsMatrix(ObjectId Tensor) {
  Squares[Types.stateOf(Tensor).Values.Square].IsMatrix = true;
}

SilentBroadcast Meanings::broadcastIn(api::Application &Use, const Expr *Site,
                                      const Invocation *Call) {
  TensorSide Column =
      Reports.sideOf(*Use.Column, api::Problem::Pair, Call, Use.Names);
  return {Reports.here(Site->getExprLoc()), std::move(Column),
          Reports.sideOf(*Use.Row, api::Problem::Pair, Call, Use.Names)};
}

/// As in `x.unsqueeze(1) - y`, or where one side is made from the other.
bool Meanings::isOnPurpose(const api::Application &Use,
                           const Expr *Site) const {
  const Meaning Column = Types.stateOf(Use.Column->Tag).Values;
  bool Found = Column.Rearranged == Use.Row->Tag ||
               Types.stateOf(Use.Row->Tag).Values.Rearranged == Use.Column->Tag;
  forEachStatement(Site, [&](const Stmt *S) { Found |= S == Column.Widened; });
  return Found;
}

/// The square that the result comes from, if any.
unsigned Meanings::followSquare(const api::Rule &How, api::Application &Use,
                                const Expr *Site, const Invocation *Call) {
  const api::Dims &Result = Use.Results.front().Shape;
  const bool IsReduced = How.Gives == Values::Loss ||
                         (How.Gives == Values::Reduced && Result.rank() == 0U);
  const bool Carries =
      How.Gives == Values::Pointwise || How.Shape == api::rules::convert ||
      (How.Gives == Values::Kept && How.Shape == api::rules::unchanged) ||
      (How.Shape == api::rules::extreme && Use.find("other"));
  unsigned Found = 0;
  bool MeetsMatrix = false;
  for (const Operand *Each : Use.tensors()) {
    const unsigned Own = Types.stateOf(Each->Tag).Values.Square;
    const api::Dims &Shape = Each->Type.Shape;
    MeetsMatrix |=
        !Own &&
        (Shape.IsOpen || (Shape.Axes.size() >= 2 && !Shape.Axes.back().is(1)));
    Squares[Own].IsMatrix |= !IsReduced && !Carries;
    if (Found && Own && Own != Found)
      Squares[std::max(Own, Found)].Joins = std::min(Own, Found);
    Found = Found && Own ? std::min(Own, Found) : Found + Own;
  }
  Squares[Found].IsMatrix |= MeetsMatrix;
  if (IsReduced && Squares[Found].Fault.Reduced.isInvalid())
    Squares[Found].Fault.Reduced = Site->getExprLoc();
  if (Found || !Use.Column || Integers.mayBeGuarded() ||
      llvm::any_of(Use.tensors(), [&](const Operand *Each) {
        return Types.stateOf(Each->Tag).IsSpoiled;
      }))
    return Carries ? Found : 0;
  if (How.Gives == Values::Loss)
    Reports.Found.Broadcasts.push_back(broadcastIn(Use, Site, Call));
  if (!Carries || isOnPurpose(Use, Site))
    return 0;
  Squares.push_back({broadcastIn(Use, Site, Call)});
  return Squares.size() - 1;
}

void Meanings::judgeLoss(api::Application &Use, const Expr *Site,
                         const Meaning &Input) {
  Output &Raw = Outputs[Input.Raw];
  if (api::takesBinaryLogits(Use.Name))
    Raw.Trained = Site->getExprLoc();
  if (Integers.mayBeGuarded())
    return;
  const Moment At = Reports.here(Site->getExprLoc());
  if (Input.Raw && !Raw.IsOverwritten &&
      api::expectationOf(Use.Name) != api::Expectation::Nothing &&
      !api::onlyPicks(Use))
    Raw.Misuses.push_back({WrongLossInput::RawOutput, At, Use.Name, Raw.Layer});
  else if (const api::Dims &Shape = Use.shape(); Input.OverBatch.isValid() &&
                                                 api::isOverClasses(Use.Name) &&
                                                 Shape.Axes.size() >= 2)
    Reports.Found.LossInputs.push_back(
        {WrongLossInput::OverBatch, At, Use.Name, Input.OverBatch});
}

Meaning Meanings::follow(const api::Rule &How, api::Application &Use,
                         const Expr *Site, SourceLocation Maker,
                         const Invocation *Call) {
  if (Use.tensors().empty() || Use.Results.empty())
    return {};
  const Operand &First = Use.tensor(0);
  const Meaning Input = Types.stateOf(First.Tag).Values;
  Meaning Result{.Square = followSquare(How, Use, Site, Call)};
  const bool KeepsAxes =
      How.Shape == api::rules::unchanged || How.Shape == api::rules::convert;
  if (How.Gives == Values::Loss) {
    judgeLoss(Use, Site, Input);
  } else if (How.Gives == Values::Raw) {
    Result.Raw = Outputs.size();
    Outputs.push_back({Maker});
  } else if (How.Gives == Values::Kept ||
             (api::isScaling(Use.Name) && Use.tensors().size() == 1 &&
              &First == &Use.Operands.front())) {
    Result.Raw = Input.Raw;
  } else if (How.Gives == Values::Normalized) {
    const std::optional<int64_t> Dim = Use.integer("dim");
    if (Dim == 0 || (Dim < 0 && First.Type.Shape.rank() ==
                                    static_cast<size_t>(-Dim.value_or(0))))
      Result.OverBatch = Maker;
  }
  if (KeepsAxes || How.Gives == Values::Pointwise) {
    Result.Widened = Input.Widened;
    Result.Rearranged = Input.Rearranged;
  }
  if (KeepsAxes && (How.Gives == Values::Kept || Use.Name == "log"))
    Result.OverBatch = Input.OverBatch;
  Outputs[Input.Raw].IsNormalizedByHand |= api::sumsExponentials(Use.Name);
  if (How.Gives == Values::Kept && !KeepsAxes)
    Result.Rearranged = First.Tag;
  if (api::addsAxis(Use.Name))
    Result.Widened = Site;
  if (Output &Raw = Outputs[Input.Raw];
      api::isOrdering(Use.Name) && !Raw.CutAtHalf && !Raw.IsOverwritten &&
      !Integers.mayBeGuarded() &&
      llvm::any_of(Use.Operands,
                   [](const Operand &Each) { return Each.Real == 0.5; }))
    Raw.CutAtHalf = Reports.here(Site->getExprLoc());
  return Result;
}

void Meanings::finish() {
  for (Square &Each : llvm::drop_begin(Squares)) {
    if (Each.Joins) {
      Each.IsMatrix |= Squares[Each.Joins].IsMatrix;
      Each.Fault.Reduced = Squares[Each.Joins].Fault.Reduced;
    }
    if (Each.Fault.Reduced.isValid() && !Each.IsMatrix)
      Reports.Found.Broadcasts.push_back(Each.Fault);
  }
  // A layer is trained in one forward, and scored in another.
  llvm::DenseMap<SourceLocation, SourceLocation> Trained;
  for (const Output &Each : llvm::drop_begin(Outputs)) {
    if (Each.Trained.isValid())
      Trained.try_emplace(Each.Layer, Each.Trained);
    if (!Each.IsNormalizedByHand)
      llvm::append_range(Reports.Found.LossInputs, Each.Misuses);
  }
  for (const Output &Each : llvm::drop_begin(Outputs))
    if (Each.CutAtHalf && Trained.contains(Each.Layer))
      Reports.Found.LossInputs.push_back({WrongLossInput::LogitsAtHalf,
                                          *Each.CutAtHalf, "", Each.Layer,
                                          Trained.lookup(Each.Layer)});
}

} // namespace clang::nntidy::facts
