// What LibTorch's operations do to the graph.
#include "facts/autograd/Graphs.h"

#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Operation;

void Graphs::derive(Node &New, bool IsTrainable, const Ids &Inputs,
                    const Expr *Site) {
  const GradMode Mode = Gradients.mode();
  New.State = Graph::Constant;
  bool HasTensor = false;
  for (const ObjectId Id : Inputs) {
    Node &Input = node(Id);
    const Object &Each = Memory.object(Id);
    Input.Used = true;
    if (Each.Kind == Sort::Number || Each.Kind == Sort::Options ||
        Each.Origin == Birth::Empty) {
      unite(New.Data, Id);
      continue;
    }
    HasTensor = true;
    if (Input.isDiscrete())
      New.Discrete = Input.Discrete;
    unite(Mode == GradMode::Off ? New.Data : New.Sources, Id);
    New.IsLoss |= Input.IsLoss || Input.Differentiated;
    const bool IsLeaf = Input.Sources.empty() && Input.Data.empty() &&
                        Modules[Id].has(Trait::Trainable) &&
                        Input.State != Graph::Cut;
    if (IsLeaf || Input.State == Graph::Attached ||
        New.State == Graph::Attached)
      New.State = Graph::Attached;
    else if (Input.State == Graph::Unknown)
      New.State = Graph::Unknown;
    else if (Input.State == Graph::Cut && New.State == Graph::Constant)
      New.cut(Input.CutAt);
  }
  if (Mode == GradMode::Off && New.State != Graph::Constant &&
      New.State != Graph::Cut)
    New.cut(Site->getExprLoc());
  if (Mode == GradMode::Unknown && New.State == Graph::Attached)
    New.State = Graph::Unknown;
  if (!HasTensor && IsTrainable)
    New.State = Graph::Attached;
}

void Graphs::followInPlace(const Invocation &Call, const Ids &Subject) {
  const api::Call &C = Call.Syntax;
  Ids Others = valuesIn(Call.objects());
  llvm::erase_if(Others,
                 [&](ObjectId Id) { return llvm::is_contained(Subject, Id); });
  if (C.Receiver && api::overwriteOf(C) == api::Overwrite::Adds &&
      !Call.Arguments.empty() && outlivesIteration(Call.Receiver) &&
      Gradients.mode() == GradMode::On)
    for (const ObjectId Total : Call.Receiver.Objects)
      addSum(C, Total, valuesIn(Call.Arguments.front().Objects));
  if (Gradients.mode() == GradMode::On)
    addToHistory(Call);

  Node Added;
  derive(Added, /*IsTrainable=*/false, Others, C.Site);
  // Writing to a view writes to its base.
  closure(Memory.only(Sort::Tensor, Subject), [&](ObjectId Id, Ids &Next) {
    Next.append(Memory.only(Sort::Tensor, Memory.object(Id).PartOf));
    Node &Target = node(Id);
    unite(Target.Sources, Added.Sources);
    unite(Target.Data, Added.Data);
    Target.Activated = api::Activation::None;
    Target.IsBatchMean = false;
    if (Added.State == Graph::Attached ||
        (Added.State == Graph::Unknown && Target.State != Graph::Attached))
      Target.State = Added.State;
    else if (Added.State == Graph::Cut && Target.State == Graph::Constant)
      Target.cut(Added.CutAt);
  });
  for (const ObjectId Id : Subject) {
    Node &Changed = node(Id);
    if (api::detachesInPlace(C)) {
      Changed.Detached = true;
      Changed.cut(C.Site->getExprLoc());
      if (Engine.isConditional())
        Changed.State = Graph::Unknown;
    }
    if (!Engine.isConditional()) {
      Changed.Activated = api::activationOf(C);
      Changed.ActivatedAt = C.Site->getExprLoc();
    }
  }
}

/// Whether an argument may be a tensor that the run has no object for, as in a
/// template that is read as written.
static bool hasLostTensor(const Invocation &Call) {
  return llvm::any_of(llvm::zip(Call.Written, Call.Arguments), [](auto Each) {
    const auto &[Written, Argument] = Each;
    return Argument.Objects.empty() &&
           (Written->isTypeDependent() ||
            api::kindOf(Written->getType()) == api::TypeKind::Tensor);
  });
}

void Graphs::followResult(const Invocation &Call, ObjectId Made,
                          const Ids &Subject) {
  const api::Call &C = Call.Syntax;
  const bool IsNumber = Memory.object(Made).Kind == Sort::Number;
  const bool IsTrainable = Modules[Made].has(Trait::Trainable);
  const bool KeepsValues =
      IsNumber ||
      llvm::is_contained({Operation::View, Operation::Detach, Operation::Same,
                          Operation::Transfer, Operation::CloneTensor},
                         Call.How);
  const Node Origin = Subject.size() == 1 ? node(Subject.front()) : Node();
  Node &New = node(Made);
  if (Call.How == Operation::Detach) {
    New.Data = Subject;
    New.cut(C.Site->getExprLoc());
    for (const ObjectId From : Subject)
      node(From).Detached = true;
    // The results that are computed within `model(x).sum().detach()`.
    if (const Expr *Operand = C.subject())
      closure(Subject, [&](ObjectId Id, Ids &Next) {
        const Expr *Site = Memory.object(Id).Site;
        if (!Site ||
            !Operand->getSourceRange().fullyContains(Site->getSourceRange()))
          return;
        node(Id).DetachedAtOnce = true;
        Next.append(node(Id).Sources);
      });
  } else {
    derive(New, IsTrainable, KeepsValues ? Subject : valuesIn(Call.objects()),
           C.Site);
    if (New.State != Graph::Attached && Gradients.mode() != GradMode::Off &&
        hasLostTensor(Call))
      New.State = Graph::Unknown;
    // Under a guard, a conversion that has nothing to do returns its operand.
    if (Gradients.mode() == GradMode::Off && KeepsValues &&
        Call.How != Operation::CloneTensor && Origin.State != Graph::Cut) {
      New.State = Graph::Unknown;
      unite(New.Sources, Subject);
    }
  }
  if (IsNumber || api::endsGraph(C)) {
    unite(New.Data, std::exchange(New.Sources, {}));
    if (!IsNumber && New.State == Graph::Attached)
      New.Discrete = C.Site->getExprLoc();
    New.State = IsTrainable && New.Discrete.isInvalid() ? Graph::Unknown
                                                        : Graph::Constant;
    New.IsLoss = false;
  }
  New.IsMetric = api::compares(C);
  if (const api::Activation Applied = api::activationOf(C);
      Applied != api::Activation::None) {
    New.Activated = Applied;
    New.ActivatedAt = C.Site->getExprLoc();
  } else if (KeepsValues) {
    New.Activated = Origin.Activated;
    New.ActivatedAt = Origin.ActivatedAt;
  }
  New.IsBatchMean = KeepsValues ? Origin.IsBatchMean : api::isMean(C);
}

/// `std::get<1>(scores.max(1))`.
void Graphs::followIndices(Invocation &Call) {
  const Ids &Whole = Call.Result.Objects;
  const std::optional<api::Call> Maker =
      Whole.empty() ? std::nullopt
                    : api::asCall(Memory.object(Whole.front()).Site);
  if (!Maker || !api::givesValuesAndIndices(*Maker) || Call.Syntax.Receiver ||
      api::positionOf(Call.Syntax) != 1 ||
      api::unwrap(Call.Written.front()) != Maker->Site ||
      node(Whole.front()).State != Graph::Attached)
    return;
  const ObjectId Id =
      Memory.add({Sort::Tensor, Birth::Built, nullptr, Call.site()});
  node(Id) = {.State = Graph::Constant,
              .Discrete = Maker->Site->getExprLoc(),
              .Data = Whole};
  for (const ObjectId Part : Whole)
    node(Part).Used = true;
  Call.Result = {{Id}};
}

void Graphs::followOperation(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.How == Operation::Same && !api::mayCopyView(C))
    return;
  const Ids Inputs = valuesIn(Call.objects());
  const Ids Subject = valuesIn(Call.subject().Objects);
  for (const ObjectId Id : Subject) {
    if (Call.How == Operation::RequireGradients)
      node(Id).State = Graph::Unknown;
    node(Id).IsRanked |= api::ranksClasses(C);
  }
  if (Call.How == Operation::RequireGradients)
    return;
  if (Call.How == Operation::InPlace || Call.How == Operation::FillRandom)
    return followInPlace(Call, Subject);

  // Numbers, and wrappers such as an IValue, carry a tensor's values on.
  const QualType Type = C.Site->getType();
  const auto Replace = [&](Sort Kind) {
    Call.Result = {{Memory.add({Kind, Birth::Built, nullptr, C.Site})}};
  };
  if (api::readsOneScalar(C) ||
      (Type->isArithmeticType() && Subject.size() == 1 &&
       Memory.object(Subject.front()).Kind == Sort::Number))
    Replace(Sort::Number);
  else if (Call.How == Operation::Same ||
           (Call.Result.Objects.empty() && !Inputs.empty() && C.Receiver &&
            Call.How == Operation::None && !Type->isScalarType() &&
            !Type->isVoidType() &&
            api::kindOf(api::pointee(C.Receiver->getType())) ==
                api::TypeKind::Other))
    Replace(Sort::Tensor);
  if (Type->isVoidType() && C.Receiver && Subject.empty())
    unite(HandedOver, Inputs);
  if (Call.Result.Objects.empty())
    for (const ObjectId Id : Inputs)
      node(Id).Used = true;
  for (const ObjectId Id : Call.Result.Objects)
    if (!llvm::is_contained({Sort::Options, Sort::Module, Sort::Opaque},
                            Memory.object(Id).Kind))
      followResult(Call, Id, Subject);
  if (const std::optional<api::Loss> Kind = api::asLoss(C))
    followLoss(*Kind, Call, C.Site);
}

} // namespace clang::nntidy::facts
