// Modes, and the forward passes that run in them.
#include "facts/training/Tracer.h"

namespace clang::nntidy::facts {

using api::Mode;
using api::State;

static bool isModel(const Object &Each) {
  return Each.Origin != Birth::Empty &&
         (Each.Kind == Sort::Module || api::isScriptModule(Each.Class));
}

/// Whether \p Part is \p Module, or a submodule or parameter of it.
bool Tracer::isWithin(ObjectId Part, ObjectId Module) const {
  llvm::SmallDenseSet<ObjectId, 8> Around;
  for (Ids Pending{Part}; !Pending.empty();)
    if (const ObjectId Id = Pending.pop_back_val(); Around.insert(Id).second)
      llvm::append_range(Pending, Memory.object(Id).PartOf);
  llvm::SmallDenseSet<ObjectId, 8> Seen;
  for (Ids Pending{Module}; !Pending.empty();) {
    const ObjectId Id = Pending.pop_back_val();
    if (Around.contains(Id))
      return true;
    if (!Seen.insert(Id).second)
      continue;
    llvm::append_range(Pending, Memory.object(Id).Children);
    for (const Construction &Made : Result.Constructions)
      if (Made.Built == Id)
        for (const Ids &Argument : Made.Arguments)
          llvm::append_range(Pending, Argument);
  }
  return false;
}

SmallVector<Tracer::ModeChange, 1> Tracer::modesOf(ObjectId Module) {
  for (const ModeChange &Guard : llvm::reverse(Evaluations)) {
    if (isWithin(Module, Guard.Module))
      return {Guard};
    if (isWithin(Guard.Module, Module))
      return {{Mode::Unknown, Module, Guard.Site, {}, 0}};
  }
  SmallVector<ModeChange, 1> Found;
  const Object &Each = Memory.object(Module);
  if (const auto Own = ModeCells.find(Module); Own != ModeCells.end()) {
    for (const ObjectId Id : Memory.load(Own->second))
      Found.push_back(ModeChanges.at(Id));
    return Found;
  }
  if (Each.PartOf.size() == 1 && isModel(Memory.object(Each.PartOf.front())))
    return modesOf(Each.PartOf.front());
  const bool IsNew = Each.Origin == Birth::Built && Each.Kind == Sort::Module &&
                     Each.Inputs.empty() && !Whole.managesOwnMode(Each.Class);
  return {{IsNew ? Mode::Train : Mode::Unknown, Module, nullptr, {}, 0}};
}

void Tracer::setMode(const Ids &Modules, Mode To, const Expr *Site) {
  const auto Record = [&](const ModeChange &Change) {
    return ModeChanges.emplace(token(), Change).first->first;
  };
  for (const ObjectId Module : Modules) {
    if (!isModel(Memory.object(Module)))
      continue;
    Summary.SetsMode |= To != Mode::Unknown;
    // Under an `EvalGuard` the change lasts only until the guard ends.
    if (auto *Guard = llvm::find_if(Evaluations,
                                    [&](const ModeChange &Each) {
                                      return isWithin(Module, Each.Module);
                                    });
        Guard != Evaluations.end()) {
      if (To != Mode::Eval)
        Guard->To = Mode::Unknown;
      continue;
    }
    Ids Reached{Module};
    for (const auto &[Id, Cell] : ModeCells)
      if (isWithin(Id, Module))
        unite(Reached, Id);
    // What it was built from has no way up to it.
    for (Ids Pending{Module}; !Pending.empty();) {
      const ObjectId Id = Pending.pop_back_val();
      Ids Parts = Memory.object(Id).Children;
      for (const Construction &Made : Result.Constructions)
        if (Made.Built == Id)
          for (const Ids &Argument : Made.Arguments)
            unite(Parts, Argument);
      for (const ObjectId Part : Parts)
        if (isModel(Memory.object(Part)) &&
            !llvm::binary_search(Reached, Part)) {
          unite(Reached, Part);
          Pending.push_back(Part);
        }
    }
    const ObjectId Change =
        Record({To, Module, Site, CurrentLoop, Updates.size()});
    for (const ObjectId Id : Reached) {
      if (!ModeCells.contains(Id)) {
        Ids Before;
        for (const ModeChange &Earlier : modesOf(Id))
          Before.push_back(Record(Earlier));
        ModeCells[Id] = Memory.addCell(nullptr, std::nullopt, Before);
      }
      Memory.store(ModeCells[Id], {Site, {Change}}, Heap::Update::Replace);
    }
  }
}

State Tracer::stateOf(ObjectId Module, unsigned Depth) {
  // Containers may hold each other.
  constexpr unsigned MaxDepth = 8;
  const Object &Each = Memory.object(Module);
  if (Each.Kind == Sort::Tensor)
    return State::Parameters;
  if (Each.Kind != Sort::Module || Depth > MaxDepth)
    return State::None;
  const auto Built =
      Whole.builtInto(Each.Origin == Birth::Existing ? Each.Source : nullptr);
  State Found = State::None;
  if (!Each.Class || Code.isUsers(Each.Class))
    Found = Whole.states().ofClass(Each.Class);
  else if (Built.empty())
    Found = api::stateOfLayer(Each.Class, Each.Settings);
  for (const ObjectId Child : Each.Children)
    Found |= stateOf(Child, Depth + 1);
  for (const auto &[In, Id] : Built)
    Found |= Whole.states().heldBy(*In, Id);
  return Found;
}

/// The activation that a layer, or the last layer of a `Sequential`, applies.
static ForwardSummary lastLayerOf(const Heap &Memory, ObjectId Id) {
  const Object &Whole = Memory.object(Id);
  const Object &Last =
      Whole.Last && !Whole.Escaped ? Memory.object(*Whole.Last) : Whole;
  ForwardSummary Found;
  Found.Ends = api::activationOf(Last.Class);
  if (Found.Ends == api::Activation::None)
    Found.Ends = api::activationOfFunctional(Last.Site);
  if (Last.Site)
    Found.Applied = Last.Site->getExprLoc();
  return Found;
}

ForwardSummary Tracer::summaryOf(const api::Call &C, ObjectId Module) {
  const Object &Each = Memory.object(Module);
  if (Each.Class && Code.isUsers(Each.Class)) {
    const FunctionDecl *Forward =
        api::isForward(C.Callee) ? C.Callee : api::forwardOf(Each.Class);
    api::Call Direct = C;
    Direct.Callee = Forward;
    Direct.Virtual = Forward && cast<CXXMethodDecl>(Forward)->isVirtual();
    const FunctionDecl *Override = overrideFor(Direct, {Module});
    const FunctionDecl *Definition =
        Override ? Code.definitionOf(Override) : Code.definitionOf(Direct);
    return Definition ? Whole.trace(Definition) : ForwardSummary::unseen();
  }
  const auto Built = Whole.builtInto(
      Each.Origin == Birth::Existing && Each.Children.empty() ? Each.Source
                                                              : nullptr);
  if (Built.empty())
    return lastLayerOf(Memory, Module);
  const ForwardSummary First =
      lastLayerOf(Built.front().first->Memory, Built.front().second);
  return llvm::all_of(
             Built,
             [&](const auto &Other) {
               return lastLayerOf(Other.first->Memory, Other.second).Ends ==
                      First.Ends;
             })
             ? First
             : ForwardSummary();
}

/// Adds what the user's layers in a container may do.
void Tracer::addLayers(const Heap &In, ObjectId Container,
                       ForwardSummary &Into) {
  llvm::SmallDenseSet<ObjectId, 8> Seen;
  for (Ids Pending{Container}; !Pending.empty();) {
    const ObjectId Id = Pending.pop_back_val();
    const Object &Each = In.object(Id);
    if (!Each.Class || !Seen.insert(Id).second)
      continue;
    if (!Code.isUsers(Each.Class)) {
      llvm::append_range(Pending, Each.Children);
      if (&In == &Memory && Each.Origin == Birth::Existing)
        for (const auto &[Other, Built] : Whole.builtInto(Each.Source))
          addLayers(Other->Memory, Built, Into);
    } else if (const FunctionDecl *Forward = api::forwardOf(Each.Class);
               Forward && Id != Container) {
      const FunctionDecl *Definition = Code.definitionOf(Forward);
      const ForwardSummary Layer =
          Definition ? Whole.trace(Definition) : ForwardSummary::unseen();
      Into.Differentiates |= Layer.Differentiates;
      Into.IsUnseen |= Layer.IsUnseen;
    }
  }
}

Value Tracer::runModule(const api::Call &C) {
  const Operands Given = operandsOf(C);
  const Ids Inputs = valuesIn(Operands{{}, Given.Arguments}.objects());
  noteLateUse(Inputs, C.Site->getExprLoc());
  Ids Made = materialize(C.Site->getType(), Birth::Unknown, C.Site);
  if (Made.empty() || api::kindOf(C.Site->getType()) == api::TypeKind::Tensor)
    Made = {Memory.add({Sort::Tensor, Birth::Built, nullptr, C.Site})};
  for (const ObjectId Id : Made)
    derive(Id, Inputs, C.Site);
  followCopies(C, Given, {});

  Ids Modules = Given.Receiver.Objects;
  llvm::erase_if(Modules,
                 [&](ObjectId Id) { return !isModel(Memory.object(Id)); });
  ForwardSummary Does =
      Modules.size() == 1 ? summaryOf(C, Modules.front()) : ForwardSummary();
  for (const ObjectId Module : Modules)
    addLayers(Memory, Module, Does);
  const CXXRecordDecl *Class =
      Modules.size() == 1 ? Memory.object(Modules.front()).Class : nullptr;
  const bool IsFunction =
      Class && api::isLayer(Class) && stateOf(Modules.front()) == State::None;
  const bool Learns = Modules.size() == 1 && !isFrozen(Modules.front()) &&
                      (api::has(stateOf(Modules.front()), State::Parameters) ||
                       api::isModuleContainer(Class));
  for (const ObjectId Id : Made) {
    Node &New = node(Id);
    New.Activated = Does.Ends;
    New.ActivatedAt = Does.Applied;
    if (IsFunction)
      continue;
    New.IsLoss = false;
    if (Gradients == api::GradMode::Off && !Does.Differentiates)
      std::tie(New.State, New.CutAt) =
          std::pair(Graph::Cut, C.Site->getExprLoc());
    else if (Gradients == api::GradMode::On && Learns && !Does.CutsGraph)
      New.State = Graph::Attached;
    else if (New.State != Graph::Attached || Does.CutsGraph)
      New.State = Graph::Unknown;
  }
  if (const std::optional<api::Loss> Kind = api::asLoss(Class)) {
    const Object &Layer = Memory.object(Modules.front());
    followLoss(*Kind, C.Site,
               Layer.Origin == Birth::Built ? Layer.Site : nullptr,
               Given.Arguments, Made);
  }
  if (IsFunction)
    return {Made};

  Summary.Differentiates |= Does.Differentiates;
  Summary.IsUnseen |= Does.IsUnseen;
  for (auto In = CurrentLoop; In; In = Loops[*In].Parent)
    Loops[*In].RunsModule = true;
  for (const ObjectId Module : Modules) {
    const SmallVector<ModeChange, 1> Modes = modesOf(Module);
    if (Does.Registers && Memory.object(Module).Origin == Birth::Built &&
        llvm::none_of(Passes,
                      [&](const Pass &P) { return P.Module == Module; }))
      noteChange(Does.Registers, {Module}, {});
    // Most passes are inside a model, where nothing is known of the mode.
    if (Modes.size() == 1 && !Modes.front().Site &&
        Modes.front().To == Mode::Unknown && api::isForward(Root))
      continue;
    const auto HasOwnMode = [&](const auto &Entry) {
      return Entry.first != Module && isWithin(Entry.first, Module) &&
             llvm::any_of(modesOf(Entry.first), [&](const ModeChange &Own) {
               return Own.Site && !isWithin(Module, Own.Module);
             });
    };
    Passes.push_back(
        {{C.Site, Via},
         frame().Function,
         Module,
         Made,
         Modes,
         Does.CutsGraph ? api::GradMode::Unknown : Gradients,
         CurrentLoop,
         Updates.size(),
         Does.SetsMode || llvm::any_of(ModeCells, HasOwnMode),
         llvm::all_of(Inputs,
                      [&](ObjectId Id) {
                        return node(Id).State == Graph::Constant &&
                               node(Id).Data.empty() && !node(Id).Blob;
                      }),
         llvm::any_of(Inputs,
                      [&](ObjectId Id) {
                        return Memory.object(Id).has(Trait::Trainable);
                      }),
         Does.Differentiates,
         llvm::any_of(LoadedModules,
                      [&](ObjectId Id) { return isWithin(Module, Id); }),
         isFrozen(Module)});
    Passes.back().Where.IsUnseen =
        Does.IsUnseen || api::isScriptModule(Memory.object(Module).Class);
    Passes.back().MayDifferentiate = Does.IsUnseen;
  }
  return {Made};
}

} // namespace clang::nntidy::facts
