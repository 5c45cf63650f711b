// What LibTorch and the standard library do to the objects that they are given.
#include "facts/engine/Interpreter.h"

#include "api/Runtime.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

void Interpreter::addChildren(const Ids &Owners, const Ids &Objects) {
  Ids Added = Objects;
  llvm::erase_if(Added, [&](ObjectId Id) {
    const Sort Kind = Memory.object(Id).Kind;
    return Kind != Sort::Module && Kind != Sort::Tensor;
  });
  for (const ObjectId Owner : Owners)
    unite(Memory.object(Owner).Children, Added);
}

Value Interpreter::registerIn(const api::Call &C, Operation How,
                              const Operands &Given) {
  if (Given.Arguments.size() < 2)
    return {};
  const Value &Registered = Given.Arguments[1];
  Ids Owners = Given.Receiver.Objects;
  if (Owners.empty())
    Owners = {Memory.add({Sort::Module, Birth::Unknown})};
  addChildren(Owners, Registered.Objects);
  Result.Registrations.push_back({How, C.Site, Owners, Given.Arguments[0].Text,
                                  Registered.Objects, Given.Receiver.Cells});
  Result.Registrations.back().InReset = Memory.InReset;
  Result.Registrations.back().IsConditional = Conditions > 0;
  claimName(Result.Registrations.back(), Given.Receiver.IsElement);
  noteIfEmpty(C.Arguments[1], Registered, C.Site, /*Registers=*/true);
  if (How == Operation::RegisterParameter)
    for (const ObjectId Id : Registered.Objects)
      Memory.object(Id).Traits |= Trait::FromParameter;

  // `register_parameter("w", std::move(w))` leaves another tensor in `w`.
  const Expr *Argument = api::unwrap(C.Arguments[1]);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Argument);
      Copy && Copy->getNumArgs() == 1 &&
      api::kindOf(Copy->getType()) == TypeKind::Tensor)
    if (const auto Inner = api::asCall(api::unwrap(Copy->getArg(0)));
        Inner && api::operationOf(*Inner) == Operation::Move &&
        isa<MemberExpr>(api::unwrap(Inner->Arguments[0])))
      if (const Value Member = evaluate(Inner->Arguments[0]);
          !Member.IsElement) {
        const Ids Left = compute(Copy->getType(), Member.Objects, Copy).Objects;
        for (const CellId Id : Member.Cells)
          Memory.forget(Id);
        store(Member, Left, Inner->Site, Heap::Update::Replace);
      }
  return {Registered.Objects};
}

Value Interpreter::registryOf(const Value &Owner, QualType Type,
                              const Expr *Site) {
  Ids Parts = materialize(Type, Birth::Existing, Site);
  if (Type->isDependentType())
    Parts.push_back(Memory.add({Sort::Module, Birth::Existing}));
  Ids Found;
  for (const ObjectId Part : Parts) {
    Memory.object(Part).PartOf = Owner.Objects;
    Memory.object(Part).IsElement = true;
    for (const ObjectId Id : Owner.Objects)
      if (const Object &Whole = Memory.object(Id);
          api::isModuleContainer(Whole.Class) &&
          Memory.object(Part).Kind == Sort::Module)
        unite(Found, Whole.Children);
  }
  unite(Found, Parts);
  if (Site->isGLValue())
    return {Found};
  const CellId Copy = Memory.addCell(nullptr, std::nullopt, Found);
  RegistryCopies[Copy] = Owner.Cells;
  return {Found, {Copy}, api::kindOf(Type) != TypeKind::Collection};
}

Value Interpreter::cloneModules(const api::Call &C, const Ids &Originals) {
  Value Clones;
  for (const ObjectId Id : Originals) {
    const Object &Original = Memory.object(Id);
    if (Original.Kind != Sort::Module || Original.Origin == Birth::Empty)
      continue;
    Object Clone{Sort::Module, Birth::Built, Original.Class, C.Site};
    Clone.Inputs = {Id};
    Clone.Settings = Original.Settings;
    Clones.Objects.push_back(Memory.add(std::move(Clone)));
  }
  return Clones;
}

Value Interpreter::compute(QualType Type, const Ids &Inputs, const Expr *Site) {
  // A long forward pass would otherwise carry every member that it touched.
  constexpr size_t MaxInputs = 32;
  Object Made{Sort::Tensor, Birth::Built, nullptr, Site};
  const SmallVector<QualType, 2> Leaves = api::leavesOf(Type);
  const auto Holds = [&](TypeKind Kind) {
    return llvm::any_of(
        Leaves, [&](QualType Leaf) { return api::kindOf(Leaf) == Kind; });
  };
  if (Holds(TypeKind::Placement) || Holds(TypeKind::Options))
    Made.Kind = Sort::Options;
  else if (!Holds(TypeKind::Tensor) && llvm::none_of(Leaves, [](QualType Leaf) {
             return api::runtimePartOf(Leaf) == api::RuntimePart::Mean;
           }))
    return {materialize(Type, Birth::Unknown, Site)};
  for (const ObjectId Id : Inputs) {
    const Object &Input = Memory.object(Id);
    Made.Settings.apply(Made.Kind == Sort::Options ? Input.Settings
                                                   : api::LayerSettings());
    if (Input.Kind != Sort::Tensor && Input.Kind != Sort::Options)
      continue;
    Made.Traits |= Input.Traits;
    unite(Made.Inputs, Input.Inputs);
    if (Input.Kind == Sort::Tensor)
      unite(Made.Inputs, Id);
    // The device or the options of a tensor that the caller placed.
    if (Made.Kind == Sort::Options && Input.has(Trait::FromArgument))
      Made.Traits |= Trait::Placed;
  }
  if (Made.Kind == Sort::Options && !Holds(TypeKind::Options) &&
      llvm::any_of(Inputs, [&](ObjectId Id) {
        return Memory.object(Id).Kind == Sort::Tensor;
      })) {
    Made.Traits &= Trait::Placed;
    Made.Inputs.clear();
  }
  if (Made.Inputs.size() > MaxInputs) {
    llvm::erase_if(Made.Inputs, [&](ObjectId Id) {
      return Memory.object(Id).Origin == Birth::Built;
    });
    Made.Inputs.truncate(std::min(Made.Inputs.size(), MaxInputs));
  }
  return {{Memory.add(std::move(Made))}};
}

/// Changes a tensor in place, and options by copy.
Value Interpreter::requireGradients(const api::Call &C, const Operands &Given) {
  const bool InPlace = api::kindOf(C.Site->getType()) == TypeKind::Tensor;
  const Value Target =
      InPlace ? Value{Given.objects()}
              : compute(C.Site->getType(), Given.objects(), C.Site);
  const bool MayBeOn = api::settingOf(C, Code.context()).value_or(true);
  for (const ObjectId Id : Target.Objects) {
    Object &Changed = Memory.object(Id);
    if (!api::settingOf(C, Code.context()))
      Changed.Traits |= Trait::Undecided;
    Changed.Traits &= ~(Trait::Trainable | Trait::Fixed);
    Changed.Traits |= MayBeOn ? Trait::Trainable : Trait::Fixed;
  }
  return Target;
}

/// Calls each closure among the arguments, and returns what they return.
Value Interpreter::callWithCallbacks(const api::Call &C, const Operands &Given,
                                     const Value &Elements) {
  Value Returned;
  const SmallVector<Value, 2> Arguments(2, Elements);
  for (const auto &[Written, Argument] :
       llvm::zip(C.Arguments, Given.Arguments)) {
    const auto *Name = dyn_cast<DeclRefExpr>(api::unwrap(Written));
    const FunctionDecl *Named = Code.definitionOf(
        Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr);
    if (Written->getType()->isMemberPointerType())
      escape(Given.objects());
    else if (Named && canEnter(Named))
      Returned.add(enter(Named, {}, Arguments));
    else
      Returned.add(
          callClosures(Argument.Objects, nullptr, Arguments).value_or(Value()));
  }
  return {Returned.Objects};
}

Value Interpreter::callLibrary(const api::Call &C, Operands &Given) {
  const Operation How = api::operationOf(C);
  const QualType Type =
      C.Site->isTypeDependent() ? C.Callee->getReturnType() : C.Site->getType();
  if (How == Operation::Make || How == Operation::Emplace) {
    const auto [Built, Arguments] = api::forwardingOf(C);
    const Ids Made = construct(Built, nullptr, Arguments, C.Site).Objects;
    const bool IsHandle =
        C.Receiver && api::kindOf(C.Receiver->getType()) == TypeKind::Handle;
    if (api::appends(C))
      noteGrowth(Given.Receiver, C.Site);
    store(Given.Receiver, Made, C.Site,
          IsHandle ? Heap::Update::Replace : Heap::Update::Append);
    return {Made, Given.Receiver.Cells, /*IsElement=*/!IsHandle};
  }

  Given.Arguments = evaluateAll(C.Arguments);
  Value First = C.Receiver || C.ImplicitThis || Given.Arguments.empty()
                    ? Given.Receiver
                    : Given.Arguments.front();
  // What the call is given, less iterators into its own receiver and callbacks.
  Value Inputs;
  for (const Value &Argument : Given.Arguments)
    if (!intersect(Argument.Cells, Given.Receiver.Cells))
      Inputs.add(Argument);
  llvm::erase_if(Inputs.Objects, [&](ObjectId Id) {
    return Memory.object(Id).Kind == Sort::Closure && How != Operation::Insert;
  });
  const auto Computed = [&](Trait Added = Trait::None) {
    Value Made = compute(Type, Given.objects(), C.Site);
    for (const ObjectId Id : Made.Objects)
      Memory.object(Id).Traits |= Added;
    return Made;
  };

  switch (How) {
  case Operation::RegisterParameter:
  case Operation::RegisterBuffer:
  case Operation::RegisterModule:
  case Operation::ReplaceModule:
    return registerIn(C, How, Given);
  case Operation::UnregisterModule:
    releaseNames(First.Objects);
    return {};
  case Operation::Clear:
    noteGrowth(First, nullptr);
    break;
  case Operation::AddChild:
    addChildren(First.Objects, Inputs.Objects);
    for (const ObjectId Id : First.Objects)
      Memory.object(Id).Last =
          Conditions == 0 && Repetitions.empty() && Inputs.Objects.size() == 1
              ? std::optional(Inputs.Objects.front())
              : std::nullopt;
    return {};
  case Operation::Extend:
    for (const ObjectId Id : First.Objects)
      Memory.object(Id).Last.reset();
    addChildren(First.Objects,
                api::kindOf(C.Arguments.front()->getType()) == TypeKind::Module
                    ? registryOf(Inputs, C.Arguments.front()->getType(),
                                 C.Arguments.front())
                          .Objects
                    : Inputs.Objects);
    return {};
  case Operation::ListParameters:
  case Operation::ListChildren:
    return registryOf(First, Type, C.Site);
  case Operation::CloneModule:
    return cloneModules(C, First.Objects);
  case Operation::ApplyToModules:
    callWithCallbacks(C, Given, {{Memory.add({Sort::Module, Birth::Unknown})}});
    return {};
  case Operation::Same:
  case Operation::Move:
    return First;
  case Operation::Element:
    First.IsElement = true;
    return First;
  case Operation::Resize:
    if (C.Arguments.size() == 1)
      Inputs = defaultElement(api::pointee(C.Receiver->getType()), C.Site);
    [[fallthrough]];
  case Operation::Insert:
    if (!api::isMap(
            api::pointee(C.subject() ? C.subject()->getType() : QualType())))
      noteCopies(C.Arguments, Inputs.Objects);
    noteGrowth(First, api::appends(C) ? C.Site : nullptr);
    store(First, Inputs.Objects, C.Site, Heap::Update::Append);
    return {Inputs.Objects, First.Cells, /*IsElement=*/true};
  case Operation::Reset:
    store(First, Inputs.Objects, C.Site, Heap::Update::Replace);
    return {};
  case Operation::Swap: {
    const Value &Second = Given.Arguments.back();
    store(First, Second.Objects, C.Site,
          First.IsElement ? Heap::Update::Append : Heap::Update::Replace);
    store(Second, First.Objects, C.Site,
          Second.IsElement ? Heap::Update::Append : Heap::Update::Replace);
    return {};
  }
  case Operation::Exchange:
    store(First, Given.Arguments.back().Objects, C.Site,
          First.IsElement ? Heap::Update::Element : Heap::Update::Replace);
    return {First.Objects};
  case Operation::Tie:
    return Inputs;
  case Operation::CopyOut:
  case Operation::Generate: {
    const unsigned Output = api::outputArgument(C);
    if (Output >= Given.Arguments.size())
      return {};
    const Value Made = callWithCallbacks(C, Given, First);
    store(Given.Arguments[Output],
          How == Operation::Generate ? Made.Objects : Inputs.Objects, C.Site,
          Heap::Update::Append);
    return {};
  }
  case Operation::RequireGradients:
    return requireGradients(C, Given);
  case Operation::SetLayerOption: {
    const Value Options = First.Objects.empty() ? Computed() : First;
    for (const ObjectId Id : Options.Objects)
      Memory.object(Id).Settings.apply(api::settingsOf(C, Code.context()));
    return Options;
  }
  case Operation::Random:
    return Computed(Trait::Random);
  case Operation::FillRandom:
    for (const ObjectId Id : First.Objects)
      Memory.object(Id).Traits |= Trait::Random;
    [[fallthrough]];
  case Operation::InPlace:
    return {First.Objects};
  case Operation::View:
  case Operation::Detach: {
    Value View = compute(Type, First.Objects, C.Site);
    for (const ObjectId Id : View.Objects) {
      Object &Made = Memory.object(Id);
      Made.PartOf = First.Objects;
      if (How == Operation::Detach)
        Made.Traits &= ~(Trait::Trainable | Trait::FromParameter);
    }
    return View;
  }
  default:
    break;
  }
  Inputs.IsElement = true;
  Value Returned = callWithCallbacks(C, Given, Inputs);
  if (!api::inStandardNamespace(C.Callee))
    return Computed();
  // Any other standard function may return what it is given.
  if (Type->isScalarType() && !Type->isPointerType())
    return {};
  unite(Returned.Objects, Inputs.Objects);
  unite(Returned.Objects, Given.Receiver.Objects);
  return Returned;
}

} // namespace clang::nntidy::facts
