// Which tensor is computed from which, and whether gradients can flow back.
#include "facts/training/Tracer.h"

#include "api/Storage.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Operation;

Tracer::Node &Tracer::node(ObjectId Id) {
  const auto [Entry, IsNew] = Nodes.try_emplace(Id);
  const Object &Each = Memory.object(Id);
  // A member of a struct that some call returned.
  if (IsNew && Each.Origin == Birth::Existing && Each.PartOf.size() == 1 &&
      Memory.object(Each.PartOf.front()).Kind == Sort::Struct)
    Entry->second.Sources = Each.PartOf;
  return Entry->second;
}

/// The tensors among \p Objects and in their structs, and what stands for one.
Ids Tracer::valuesIn(const Ids &Objects) {
  Ids Found;
  for (const ObjectId Id : Objects) {
    const Object &Each = Memory.object(Id);
    if (Each.Kind == Sort::Tensor || Nodes.contains(Id))
      unite(Found, Id);
    if (Each.Kind == Sort::Struct && Each.Origin == Birth::Built)
      for (const CellId Member : Each.Members)
        for (const ObjectId Held : Memory.load(Member))
          if (Memory.object(Held).Kind == Sort::Tensor)
            unite(Found, Held);
  }
  return Found;
}

void Tracer::derive(ObjectId Made, const Ids &Inputs, const Expr *Site) {
  Node &New = node(Made);
  New.State = Graph::Constant;
  bool HasTensor = false;
  for (const ObjectId Id : Inputs) {
    Node &Input = node(Id);
    const Object &Each = Memory.object(Id);
    Input.Used = true;
    if (Each.Kind == Sort::Options || Each.Origin == Birth::Empty) {
      unite(New.Data, Id);
      continue;
    }
    HasTensor = true;
    unite(Gradients == GradMode::Off ? New.Data : New.Sources, Id);
    New.IsLoss |= Input.IsLoss || Input.Differentiated;
    Graph State = Input.State;
    if (State != Graph::Attached && Input.Sources.empty() &&
        Input.Data.empty() && Each.has(Trait::Trainable) && State != Graph::Cut)
      State = Graph::Attached;
    if (State == Graph::Attached || New.State == Graph::Attached)
      New.State = Graph::Attached;
    else if (State == Graph::Unknown)
      New.State = Graph::Unknown;
    else if (State == Graph::Cut && New.State == Graph::Constant)
      std::tie(New.State, New.CutAt) = std::pair(Graph::Cut, Input.CutAt);
  }
  if (Gradients == GradMode::Off && New.State != Graph::Constant &&
      New.State != Graph::Cut)
    std::tie(New.State, New.CutAt) = std::pair(Graph::Cut, Site->getExprLoc());
  if ((Gradients == GradMode::Unknown && New.State == Graph::Attached) ||
      (!HasTensor && Memory.object(Made).has(Trait::Trainable)))
    New.State = HasTensor ? Graph::Unknown : Graph::Attached;
}

void Tracer::followInPlace(const Expr *Site, const Ids &Targets,
                           const Ids &Inputs) {
  noteWrite(Site, Targets);
  const ObjectId Scratch = token();
  derive(Scratch, Inputs, Site);
  const Node Added = node(Scratch);
  // Writing to a view writes to its base.
  for (Ids Pending = Targets; !Pending.empty();) {
    const ObjectId Id = Pending.pop_back_val();
    if (Memory.object(Id).Kind != Sort::Tensor)
      continue;
    llvm::append_range(Pending, Memory.object(Id).PartOf);
    Node &Target = node(Id);
    unite(Target.Sources, Added.Sources);
    unite(Target.Data, Added.Data);
    Target.Activated = api::Activation::None;
    Target.IsBatchMean = false;
    if (Added.State == Graph::Attached ||
        (Added.State == Graph::Unknown && Target.State != Graph::Attached))
      Target.State = Added.State;
    else if (Added.State == Graph::Cut && Target.State == Graph::Constant)
      std::tie(Target.State, Target.CutAt) = std::pair(Graph::Cut, Added.CutAt);
  }
}

void Tracer::followLoss(const api::Loss &Kind, const Expr *Site,
                        const Expr *Options, ArrayRef<Value> Arguments,
                        const Ids &Made) {
  const Ids Inputs = Arguments.empty() ? Ids() : valuesIn(Arguments[0].Objects);
  const auto Every = [&](auto Test) {
    return !Inputs.empty() &&
           llvm::all_of(Inputs, [&](ObjectId Id) { return Test(node(Id)); });
  };
  if (Kind.Rejects != api::Activation::None &&
      Every([&](const Node &In) { return In.Activated == Kind.Rejects; }))
    Facts.DoubleActivations.push_back(
        {Site, node(Inputs.front()).ActivatedAt, Kind.Rejects});
  for (const ObjectId Id : Inputs)
    node(Id).IsRanked |= Kind.Rejects != api::Activation::None;
  bool IsMean = Options != nullptr;
  forEachStatement(Options, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      IsMean &= !api::isOtherReduction(Name->getDecl()) &&
                api::kindOf(Name->getType()) != api::TypeKind::Options;
  });
  const bool PredictionIsCut =
      Every([](const Node &In) { return In.State == Graph::Cut; });
  // A target that is not known to have a graph is taken to be data.
  const bool TargetIsData =
      Arguments.size() > 1 &&
      llvm::all_of(valuesIn(Arguments[1].Objects), [&](ObjectId Id) {
        return node(Id).Sources.empty() ||
               llvm::all_of(node(Id).Sources, [&](ObjectId From) {
                 return Memory.object(From).Origin != Birth::Built;
               });
      });
  for (const ObjectId Id : Made) {
    Node &New = node(Id);
    New.IsLoss = New.IsMetric = true;
    New.IsBatchMean = IsMean;
    if (PredictionIsCut && TargetIsData && New.State == Graph::Unknown)
      std::tie(New.State, New.CutAt) =
          std::pair(Graph::Cut, node(Inputs.front()).CutAt);
  }
}

Value Tracer::followTensors(const api::Call &C, const Operands &Given,
                            Value Made) {
  const Operation How = api::operationOf(C);
  const Ids Inputs = valuesIn(Given.objects());
  const Ids Subject = valuesIn(C.Receiver || Given.Arguments.empty()
                                   ? Given.Receiver.Objects
                                   : Given.Arguments.front().Objects);
  const QualType Type = C.Site->getType();
  if (How == Operation::Describe || How == Operation::ListParameters ||
      How == Operation::ListChildren || How == Operation::Element ||
      (How == Operation::Same && !api::mayCopyView(C)))
    return Made;
  if (How == Operation::RequireGradients) {
    const bool Freezes = api::settingOf(C, Code.context()) != true;
    for (const ObjectId Id : Subject) {
      node(Id).State = Graph::Unknown;
      noteFreezing(Id, Freezes);
    }
    return Made;
  }
  noteLateUse(Inputs, C.Site->getExprLoc());
  for (const ObjectId Id : Subject)
    node(Id).IsRanked |= api::ranksClasses(C);
  if (How == Operation::InPlace || How == Operation::FillRandom) {
    Ids Others = Inputs;
    llvm::erase_if(
        Others, [&](ObjectId Id) { return llvm::is_contained(Subject, Id); });
    if (C.Receiver)
      noteSum(C, Given);
    followInPlace(C.Site, Subject, Others);
    followCopies(C, Given, Subject);
    for (const ObjectId Id : Subject) {
      Node &Changed = node(Id);
      Changed.Detached |= api::detachesInPlace(C);
      if (api::detachesInPlace(C))
        std::tie(Changed.State, Changed.CutAt) =
            std::pair(Conditions == 0 ? Graph::Cut : Graph::Unknown,
                      C.Site->getExprLoc());
      if (Conditions == 0)
        std::tie(Changed.Activated, Changed.ActivatedAt) =
            std::pair(api::activationOf(C), C.Site->getExprLoc());
    }
    return Made;
  }

  // Numbers, and wrappers such as an IValue, carry a tensor's values on.
  const bool IsNumber = api::readsOneScalar(C) ||
                        (Type->isArithmeticType() && Subject.size() == 1 &&
                         Memory.object(Subject.front()).Kind == Sort::Options);
  if (IsNumber)
    Made = {{token(C.Site)}};
  else if (How == Operation::Same ||
           (Made.Objects.empty() && !Inputs.empty() && C.Receiver &&
            How == Operation::None && !Type->isScalarType() &&
            !Type->isVoidType() &&
            api::kindOf(api::pointee(C.Receiver->getType())) ==
                api::TypeKind::Other))
    Made = {{Memory.add({Sort::Tensor, Birth::Built, nullptr, C.Site})}};
  if (Type->isVoidType() && C.Receiver && Subject.empty())
    unite(Lent, Inputs);
  if (api::readsOneScalar(C) && CurrentLoop && isInEveryPass())
    Items.emplace_back(C.Site, *CurrentLoop);

  const bool KeepsValues =
      IsNumber ||
      llvm::is_contained({Operation::View, Operation::Detach, Operation::Same,
                          Operation::Transfer, Operation::CloneTensor},
                         How);
  const Node Origin = Subject.size() == 1 ? node(Subject.front()) : Node();
  if (Made.Objects.empty())
    for (const ObjectId Id : Inputs)
      node(Id).Used = true;
  for (const ObjectId Id : Made.Objects) {
    const bool IsOptions = Memory.object(Id).Kind == Sort::Options && !IsNumber;
    if (IsOptions || Memory.object(Id).Kind == Sort::Module)
      continue;
    Node &New = node(Id);
    if (How == Operation::Detach) {
      New.Data = Subject;
      std::tie(New.State, New.CutAt) =
          std::pair(Graph::Cut, C.Site->getExprLoc());
      for (const ObjectId From : Subject)
        node(From).Detached = true;
      forEachStatement(C.subject(), [&](const Stmt *S) {
        if (isa<CallExpr>(S) && !Passes.empty() &&
            Passes.back().Where.Site == S)
          Passes.back().DetachedAtOnce = true;
      });
    } else {
      derive(Id, KeepsValues ? Subject : Inputs, C.Site);
      // Under a guard, a conversion that has nothing to do returns its operand.
      if (Gradients == GradMode::Off && KeepsValues &&
          How != Operation::CloneTensor && Origin.State != Graph::Cut) {
        New.State = Graph::Unknown;
        unite(New.Sources, Subject);
      }
    }
    if (IsNumber || api::endsGraph(C)) {
      unite(New.Data, std::exchange(New.Sources, {}));
      New.State = Memory.object(Id).has(Trait::Trainable) ? Graph::Unknown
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
  if (const std::optional<api::Loss> Kind = api::asLoss(C))
    followLoss(*Kind, C.Site, C.Site, Given.Arguments, Made.Objects);
  followMemory(C, Given, Made.Objects);
  followCopies(C, Given, Made.Objects);
  return Made;
}

void Tracer::backward(const api::Call &C, const Ids &Objects) {
  const Ids Roots = valuesIn(Objects);
  if (!Roots.empty() && llvm::all_of(Roots, [&](ObjectId Id) {
        return node(Id).State == Graph::Cut;
      }))
    Facts.BackwardWithoutGraph.push_back({C.Site, node(Roots.front()).CutAt});
  for (const ObjectId Id : Roots)
    node(Id).Differentiated = node(Id).Used = true;
  unite(BackwardRoots, Roots);
  Summary.Differentiates = true;
  mayUpdate();
  for (auto In = CurrentLoop; In; In = Loops[*In].Parent)
    Loops[*In].Backward = C.Site->getExprLoc();
}

Tracer::Fates Tracer::fates(const Ids &Survivors) {
  const auto Close = [&](Ids Pending, bool ThroughData, bool StopsAtMetrics) {
    llvm::DenseSet<ObjectId> Seen;
    while (!Pending.empty()) {
      const ObjectId Id = Pending.pop_back_val();
      const Node &Each = node(Id);
      if ((StopsAtMetrics && Each.IsMetric) || !Seen.insert(Id).second)
        continue;
      llvm::append_range(Pending, Each.Sources);
      if (ThroughData)
        llvm::append_range(Pending, Each.Data);
    }
    return Seen;
  };
  Ids Kept = valuesIn(Survivors);
  unite(Kept, Lent);
  Ids Acted = Kept;
  unite(Acted, Acting);
  Ids Metrics, Ranked;
  for (const auto &[Id, Each] : Nodes) {
    if (Each.IsMetric)
      Metrics.push_back(Id);
    if (Each.IsRanked)
      Ranked.push_back(Id);
  }
  return {Close(BackwardRoots, false, false), Close(BackwardRoots, true, false),
          Close(Kept, false, false),          Close(Acted, true, true),
          Close(Metrics, true, false),        Close(Ranked, true, true)};
}

} // namespace clang::nntidy::facts
