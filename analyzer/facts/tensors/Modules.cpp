#include "facts/tensors/Modules.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "api/Runtime.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Device;
using api::ModuleCall;
using api::Operand;

Modules::Modules(Interpreter &Engine, Numbers &Integers, Lists &Collections,
                 Tensors &Types, Faults &Reports, Operations &Applies)
    : Domain(Engine), Integers(Integers), Collections(Collections),
      Types(Types), Reports(Reports), Applies(Applies),
      Children(Engine.paths(),
               [&](std::optional<ListId> A, std::optional<ListId> B) {
                 return A && B ? Collections.join(*A, *B) : std::max(A, B);
               }),
      Placements(Engine.paths(),
                 [](const Placement &A, const Placement &B) {
                   if (!A || !B)
                     return A ? A : B;
                   Placement Both = A->Type.Place == Device::Host ? B : A;
                   Both->Type.Element = sameOr<api::Dtype::Unknown>(
                       A->Type.Element, B->Type.Element);
                   Both->Type.Place = common(A->Type.Place, B->Type.Place);
                   return Both;
                 }),
      Lost(Engine.paths(), std::logical_or()) {}

const Modules::Layer *Modules::layerOf(ObjectId Module) const {
  const auto Found = Layers.find(Module);
  return Found == Layers.end() || Lost[Module] ? nullptr : &Found->second;
}

ListId Modules::childrenOf(ObjectId Module) const {
  return Children[Module].value_or(Lists::Unknown);
}

Ids Modules::existing(const Value &Module) const {
  Ids Found = Module.Objects;
  llvm::erase_if(Found, [&](ObjectId Id) {
    return Memory.object(Id).Origin == Birth::Empty &&
           !Memory.object(Id).Escaped;
  });
  return Found;
}

void Modules::building(ObjectId Module) { Children.set(Module, Lists::Empty); }

void Modules::buildLayer(ObjectId Module, const CXXRecordDecl *Class,
                         const Creation &New) {
  const StringRef Name = api::holderNameOf(Class);
  const std::optional<api::LayerRule> Rule = api::layerRuleFor(Name);
  if (!Rule)
    return;
  // What a constructor takes by default is the default of its options.
  Operands Given = New;
  if (!Given.Written.empty() && Given.Written.front()->isDefaultArgument())
    Given = {};
  Operand Options = Types.optionsFrom(
      api::optionsConstructorOf(Class, Given.Written.size()), Given);
  Types.setOptions(Module, Options);
  Options.Name = "options";
  api::Application Use = Applies.begin(Rule->Operation);
  Use.Operands = {Options};
  const SourceLocation Site =
      New.Site ? New.Site->getExprLoc() : SourceLocation();
  api::Weights Weights = Rule->Makes(Use);
  for (const api::Weight &Each : Weights)
    for (const api::Size &Axis : Each.Shape)
      if (!Each.Copies.is(0) && Axis.constant().value_or(0) < 0)
        Use.fail({api::Problem::Negative, nullptr, nullptr, Use.text(Axis)});
  if (Use.Failed) {
    // Nor is it reported again for a stack of such layers.
    Types.setOptions(Module, {});
    return Reports.add(*Use.Failed, Name, Site, nullptr, Use.Names);
  }
  Layers[Module] = {Name, Site, *Rule, std::move(Options), std::move(Weights)};
  TensorState Placed{{.Element = Applies.defaultDtype(), .Place = Device::Host},
                     Site,
                     Site,
                     Site};
  // It may be given its weights.
  if (const Operand *Given = Use.tensor("_weight weight pos_weight"))
    Placed.Type = {.Element = Given->Type.Element, .Place = Given->Type.Place};
  else if (Use.find("_weight"))
    Placed.Type = {};
  Placed.Layer = Name;
  Placements.set(Module, Placed);
}

void Modules::constructed(Creation &New) {
  const CXXRecordDecl *Class = api::classOf(New.Type);
  if (New.Result.Objects.size() != 1 || New.IsCopy || !Class ||
      Memory.object(New.Result.Objects.front()).Kind != Sort::Module ||
      api::kindOf(New.Type) != api::TypeKind::Module ||
      !api::inTorchNamespace(Class))
    return;
  const ObjectId Module = New.Result.Objects.front();
  if (api::isModuleContainer(Class))
    addChildren(New.Result, childrenFrom(itemsOf(New)));
  else if (api::isFunctionalLayer(Class))
    Functions[Module] = itemsOf(New);
  else
    buildLayer(Module, Class, New);
}

/// With no \p Name, the first that it has.
std::optional<TensorState> Modules::weightOf(ObjectId Module,
                                             StringRef Name) const {
  const Layer *Known = layerOf(Module);
  Placement Placed = Placements[Module];
  if (!Known || !Placed)
    return std::nullopt;
  for (const api::Weight &Each : Known->Weights)
    if (Each.Copies.constant() > 0 && (Name.empty() || Each.Name == Name)) {
      Placed->Type.Shape = Each.Shape;
      return Placed;
    }
  return std::nullopt;
}

void Modules::evaluated(const Expr *Site, Value &Found) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(Site)) {
    // `torch::relu` as an argument.
    if (const auto *Function = dyn_cast<FunctionDecl>(Name->getDecl());
        Function && Found.Objects.empty())
      Found.Objects = {Memory.add({.Kind = Sort::Closure,
                                   .Origin = Birth::Built,
                                   .Function = Function})};
    return;
  }
  if (!isa<MemberExpr>(Site) || Found.Cells.size() != 1 ||
      Found.Objects.size() != 1)
    return;
  const Cell &Member = Memory.cell(Found.Cells.front());
  if (!Member.Owner || !Layers.contains(*Member.Owner) ||
      Code.isUsers(Member.Declaration) ||
      Memory.object(Found.Objects.front()).Origin != Birth::Existing)
    return;
  TensorState Weight = weightOf(*Member.Owner, Member.Declaration->getName())
                           .value_or(TensorState());
  Weight.Layer = {};
  Types.set(Found.Objects.front(), std::move(Weight));
}

void Modules::stored(const Store &Change) {
  for (const CellId Id : Change.Target.Cells)
    if (const Cell &Member = Memory.cell(Id); Member.Owner &&
                                              Layers.contains(*Member.Owner) &&
                                              !Code.isUsers(Member.Declaration))
      Lost.set(*Member.Owner, true);
}

/// Anything may be done to the modules that the \p Objects lead to.
void Modules::lose(const Ids &Objects) {
  for (const ObjectId Id : partsOf(Objects, /*WithMembers=*/true)) {
    if (Layers.contains(Id) && !Lost[Id])
      Lost.set(Id, true);
    else if (llvm::binary_search(RegisteredTensors, Id))
      Types.set(Id, {});
    if (childrenOf(Id) != Lists::Unknown)
      Children.set(Id, Lists::Unknown);
  }
}

void Modules::forgetPlacements() {
  const Operand Anywhere{.NamesDtype = true, .NamesDevice = true};
  for (const ObjectId Id : llvm::to_vector(Placements.keys()))
    place(Id, Anywhere, {});
  for (const ObjectId Id : RegisteredTensors)
    place(Id, Anywhere, {});
}

void Modules::unseen(const UnseenCode &Code) {
  if (api::isForward(Code.Callee))
    return;
  Ids Given = Code.changeable();
  unite(Given, Memory.only(Sort::Module, Code.Result.Objects));
  lose(Given);
  // A statement may call a method of `this` without naming it.
  if (Code.Unparsed)
    for (const ObjectId Self : Engine.frames().back()->Self)
      if (Memory.object(Self).Kind == Sort::Module)
        move({{Self}}, {.NamesDtype = true, .NamesDevice = true}, {});
}

void Modules::iterating(const CXXForRangeStmt *Site, Value &Elements) {
  const Ids Ranges = existing(Elements);
  if (Ranges.size() == 1 &&
      api::iteratesChildren(Memory.object(Ranges.front()).Class))
    Elements = Collections.valueOf(childrenOf(Ranges.front()));
}

std::optional<Value> Modules::answer(const Invocation &Call, ModuleCall Asked) {
  const Ids Receivers = existing(Call.Receiver);
  const ListId Own =
      Receivers.size() == 1 ? childrenOf(Receivers.front()) : Lists::Unknown;
  Terms &Table = Engine.terms();
  const auto Items = Collections.itemsOf(Own);
  switch (Asked) {
  case ModuleCall::Move:
    move(Call.Receiver, Types.placementFrom(Call), Call.site()->getExprLoc());
    return Value();
  case ModuleCall::Length:
    return Value{
        .Term = Items ? Table.integer(static_cast<int64_t>(Items->size())) : 0};
  case ModuleCall::IsEmpty:
    return Value{.Term = Items ? Table.integer(Items->empty()) : 0};
  case ModuleCall::Child:
    return Collections.elementOf(
        Own, Call.Arguments.empty() ? 0 : Call.Arguments[0].Term);
  case ModuleCall::Children:
    return Receivers.size() == 1 &&
                   api::iteratesChildren(Memory.object(Receivers.front()).Class)
               ? std::optional(Collections.valueOf(Own))
               : std::nullopt;
  case ModuleCall::Cast: {
    Ids Fitting = Receivers;
    llvm::erase_if(Fitting, [&](ObjectId Id) {
      return Memory.object(Id).Origin == Birth::Built &&
             !api::isSameOrSubclass(
                 Memory.object(Id).Class,
                 api::classOf(api::pointee(Call.site()->getType())));
    });
    const bool IsDecided = !Receivers.empty() &&
                           (Fitting.empty() || Fitting == Receivers) &&
                           llvm::all_of(Receivers, [&](ObjectId Id) {
                             return Memory.object(Id).Origin == Birth::Built;
                           });
    return Value{.Objects = Fitting,
                 .Term = IsDecided ? Table.pointer(Fitting.empty())
                                   : Integers.doubtful()};
  }
  case ModuleCall::Apply:
    // Most such functions only set the values of weights.
    for (const ObjectId Id : Memory.only(Sort::Closure, Call.argumentObjects()))
      if (const FunctionDecl *Body =
              Code.definitionOf(Memory.object(Id).Function);
          Body && anyCall(Body->getBody(),
                          [](const api::Call &C) { return C.Name == "to"; }))
        move(Call.Receiver, {.NamesDtype = true, .NamesDevice = true}, {});
    return Value();
  case ModuleCall::Inert:
    return Value();
  case ModuleCall::None:
    break;
  }
  return std::nullopt;
}

void Modules::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through == Invocation::Modelled)
    return;
  if (Call.How == api::Operation::RunModule) {
    const Operations::Place At{C.Site, C.Site->getType(), &Call};
    return Call.standIn(isRepetition(Call)
                            ? unknownResult(At)
                            : run(Call.Receiver, itemsOf(Call), At));
  }
  if (C.Callee && api::isRegisterMembers(C.Callee)) {
    for (const ObjectId Id : Call.Receiver.Objects)
      registerMarked(Id, C.calleeClass());
    return Call.standIn();
  }
  if (api::runtimeCallOf(C) == api::RuntimeCall::Tie) {
    tie(Call);
    return Call.standIn();
  }
  if (Call.Through != Invocation::Library || !C.Receiver)
    return;
  if (api::testsForEmpty(C) && api::isHolder(api::typeOf(C.calleeClass()))) {
    const Ids Held = existing(Call.Receiver);
    const bool IsFull =
        Held == Call.Receiver.Objects && llvm::all_of(Held, [&](ObjectId Id) {
          return Memory.object(Id).Origin == Birth::Built;
        });
    Terms &Table = Engine.terms();
    const TermId Holds = IsFull || Held.empty()
                             ? Table.integer(IsFull)
                             : Table.truth(Engine.identityOf(Call.Receiver));
    return Call.standIn(
        {.Term = C.Name.empty() ? Holds : Table.negation(Holds)});
  }
  // `block = BlockImpl(...)`, for a module that is held by value.
  if (C.Operator == OO_Equal &&
      api::kindOf(C.Receiver->getType()) == api::TypeKind::Module) {
    if (!isa<DeclRefExpr, MemberExpr>(api::unwrap(C.Receiver)))
      lose(Call.Receiver.Objects);
    Engine.overwrite(Call.Receiver, Call.Arguments.front(), C.Site);
    return Call.standIn(Call.Receiver);
  }
  std::optional<Value> Result = callOnRegistry(Call);
  if (!Result)
    Result = answer(Call, api::moduleCallOf(C));
  if (Result)
    Call.standIn(*Result);
}

void Modules::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Code.isKnownLibrary(C.Callee))
    return;
  if (Call.How == api::Operation::Load ||
      (api::isRuntimes(C.Callee) &&
       api::runtimeCallOf(C) != api::RuntimeCall::Share)) {
    load(Call);
  } else if (api::tensorOperationOf(C.Callee).Replaces && C.Receiver) {
    for (const ObjectId Id : Call.Receiver.Objects)
      if (Memory.object(Id).Origin == Birth::Existing)
        lose(Memory.object(Id).PartOf);
      else if (Memory.object(Id).Origin == Birth::Unknown)
        forgetPlacements();
  }
}

} // namespace clang::nntidy::facts
