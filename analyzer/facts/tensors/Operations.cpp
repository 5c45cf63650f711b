#include "facts/tensors/Operations.h"

#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Dtype;
using api::Operand;

Operations::Operations(Interpreter &Engine, Numbers &Integers,
                       Lists &Collections, Tensors &Types, Faults &Reports,
                       api::Surroundings Start)
    : Domain(Engine), Integers(Integers), Collections(Collections),
      Types(Types), Reports(Reports), Values(Integers, Types, Reports),
      Around(
          Engine.paths(),
          [](const api::Surroundings &A, const api::Surroundings &B) {
            return api::Surroundings{
                sameOr<Dtype::Unknown>(A.DefaultDtype, B.DefaultDtype),
                A.MayAutocast || B.MayAutocast, A.PresumesBatches};
          },
          Start) {}

SmallVector<ListItem, 4> itemsOf(const Operands &Given) {
  SmallVector<ListItem, 4> Items;
  for (const auto &[Argument, Written] :
       llvm::zip(Given.Arguments, Given.Written))
    Items.push_back({Argument, Written->getType()});
  return Items;
}

/// A factory in a module's method could take the device of the first input.
HostFactory Operations::factoryAt(const Expr *Site,
                                  const api::TensorType &Made) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Engine.function());
  const auto *Call = dyn_cast<CallExpr>(Site);
  if (!Call || Made.Place != Device::Host || !Method ||
      !api::isModule(Method->getParent()))
    return {};
  for (const ParmVarDecl *Parameter : Method->parameters()) {
    if (api::kindOf(Parameter->getType()) != api::TypeKind::Tensor)
      continue;
    const api::TensorType Input =
        Types.operandOf(Engine.variable(Parameter), {}).Type;
    if (!clash(Input.Place, Device::Host) || Parameter->hasDefaultArg())
      break;
    return {Call, Parameter,
            Input.Element == Made.Element && Made.Element != Dtype::Unknown};
  }
  return {};
}

/// Each property comes from the operand that already had it, or else from here.
TensorState Operations::stateFor(const api::TensorType &Result,
                                 const api::Rule &How, api::Application &Use,
                                 const Place &At) {
  const bool SetsWidth = How.Gives == api::Values::Raw;
  const SourceLocation Here = At.maker();
  TensorState Made{Result, Here, Here, Here, Here};
  const SmallVector<Operand *, 4> Inputs = Use.tensors();
  for (const Operand *Each : llvm::reverse(Inputs)) {
    const TensorState Known = Types.stateOf(Each->Tag);
    Made.IsSpoiled |= Known.IsSpoiled;
    Made.Throws |= Known.Throws;
    if (!SetsWidth && same(Each->Type.Shape, Result.Shape) &&
        Known.ShapeFrom.isValid()) {
      Made.ShapeFrom = Known.ShapeFrom;
      Made.ShapeSince = Known.ShapeSince;
    }
    if (Each->Type.Element == Result.Element)
      Made.DtypeFrom = Known.DtypeFrom;
    if (Each->Type.Place == Result.Place)
      Made.DeviceFrom = Known.DeviceFrom;
    if (Each->Type.Memory.Kind == Result.Memory.Kind)
      Made.LayoutFrom = Known.LayoutFrom;
    if (Inputs.size() == 1 && How.Place != api::DeviceRule::Own)
      Made.Factory = Known.Factory;
  }
  if (Inputs.empty())
    Made.Factory = factoryAt(At.Site, Result);
  return Made;
}

/// Takes from the front of \p Results what a \p Type holds.
Value Operations::pack(QualType Type, ArrayRef<ObjectId> &Results,
                       bool ListsAll) {
  if (Type.isNull() || api::kindOf(Type) == api::TypeKind::Tensor) {
    const ObjectId First = Results.empty() ? Types.add({}) : Results.front();
    Results = Results.drop_front(!Results.empty());
    return {{First}};
  }
  SmallVector<ListItem> Items;
  if (Collections.wrapperOf(Type) == api::Wrapper::Tuple)
    for (const QualType Part : api::partsOf(Type))
      Items.push_back({pack(Part, Results, false), Part});
  else if (ListsAll)
    for (const ObjectId Each : Results)
      Items.push_back({{{Each}}});
  else
    return {Engine.materialize(Type, Birth::Unknown, nullptr)};
  return Collections.valueOf(Collections.of(Items));
}

void Operations::followMemory(const api::Rule &How, api::Application &Use,
                              const Expr *Site) {
  if (const std::optional<api::Copying> Copies = api::copyingOf(How, Use))
    Reports.Found.Copies.add(Site, *Copies);
  if (api::takesPixelsForPlanes(How, Use))
    Reports.Found.Images.push_back(
        {ImageFault::ViewedAsPlanes, Reports.here(Site->getExprLoc()),
         Types.stateOf(Use.tensor(0).Tag).ShapeFrom});
  else if (api::movesAxisByName(How, Use))
    Reports.Found.Images.push_back(
        {ImageFault::AxisMoved, Reports.here(Site->getExprLoc()),
         Types.stateOf(Use.tensor(0).Tag).ShapeFrom});
}

Value Operations::apply(const api::Rule &How, api::Application &Use,
                        const Place &At) {
  api::apply(How, Use);
  HasPresumed |= Use.HasPresumed;
  SmallVector<ObjectId, 2> Results;
  if (Use.Failed) {
    Reports.add(*Use.Failed, At.Layer.empty() ? Use.Name : At.Layer,
                At.Site->getExprLoc(), At.Call, Use.Names);
    Results.assign(3, Types.add({.IsSpoiled = true, .Throws = true}));
  } else {
    Reports.pass(At.Site->getExprLoc());
    // The operation has succeeded, so its operands are as it needs them.
    for (const Operand *Each : Use.tensors())
      if (TensorState Known = Types.stateOf(Each->Tag);
          Known.Type.Shape.IsOpen &&
          !same(Known.Type.Shape, Each->Type.Shape)) {
        Known.Type.Shape = Each->Type.Shape;
        Known.ShapeSince = Memory.objectCount();
        Known.ShapeFrom = At.maker();
        Types.set(Each->Tag, std::move(Known));
      }
    for (const auto &[Symbol, Length] : Use.Learned)
      Integers.learn(Symbol, Length);
    followMemory(How, Use, At.Site);
    const Meaning Means = Values.follow(How, Use, At.Site, At.maker(), At.Call);
    for (const api::TensorType &Each : Use.Results) {
      TensorState Made = stateFor(Each, How, Use, At);
      Made.Values = Means;
      Results.push_back(Types.add(std::move(Made)));
    }
  }
  ArrayRef<ObjectId> Left = Results;
  return pack(At.Result, Left, Use.ListsAll && !Use.Failed);
}

std::optional<Value> Operations::call(const FunctionDecl *Function,
                                      const api::TensorOperation &Does,
                                      ArrayRef<ListItem> Given,
                                      const Place &At) {
  if (!Does.How)
    return std::nullopt;
  api::Application Use = begin(Does.Name);
  Use.IsFunctional = Does.IsFunctional;
  Use.IsInPlace = Does.IsInPlace;
  Use.IsOperator = Function->isOverloadedOperator();
  SmallVector<StringRef, 8> Names;
  if (isa<CXXMethodDecl>(Function))
    Names.emplace_back("self");
  for (const ParmVarDecl *Parameter : Function->parameters())
    Names.push_back(Parameter->getName());
  Use.Operands.reserve(Given.size());
  for (const auto &[Name, Each] : llvm::zip(Names, Given)) {
    Use.Operands.push_back(Types.operandOf(Each.Held, Each.Type));
    Use.Operands.back().Name = Name;
  }
  // The first tensor of any operation must be defined.
  if (Use.Operands.empty() || Use.Operands.front().Kind == Operand::Absent)
    return std::nullopt;
  Value Result = apply(*Does.How, Use, At);
  if (api::mayReturnItself(*Does.How, Does.Name))
    for (const ObjectId Made : Result.Objects)
      for (const ObjectId Own : Given.front().Held.Objects) {
        Twins[Made].push_back(Own);
        Twins[Own].push_back(Made);
      }
  if (Does.How->Place == api::DeviceRule::Own && !Use.Results.empty() &&
      Use.Results.front().Place == Device::Other)
    Integers.noteOtherDevice();
  return Result;
}

/// \p Result has no object if the operation has no rule.
Value Operations::writeInPlace(const Value &Subject, const Value &Result,
                               bool Reshapes) {
  const Ids Written = Memory.only(Sort::Tensor, Subject.Objects);
  const TensorState New = Result.Objects.empty()
                              ? TensorState()
                              : Types.stateOf(Result.Objects.front());
  if (Reshapes)
    for (const ObjectId Id : closure(Written, [&](ObjectId Each, Ids &Next) {
           Next.append(Twins.lookup(Each));
         }))
      Types.set(Id, {});
  for (const ObjectId Id : Written) {
    TensorState Known = Types.stateOf(Id);
    if (Reshapes) {
      Known = Written.size() == 1 ? New : TensorState();
    } else {
      Values.overwrite(Id);
      Known.Values = {.Square = New.Values.Square};
      Known.Factory = {};
      Known.IsSpoiled |= New.IsSpoiled;
    }
    Types.set(Id, std::move(Known));
  }
  return {Subject.Objects};
}

void Operations::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through == Invocation::Modelled)
    return;
  const FunctionDecl *Function =
      Call.Through == Invocation::Library ? C.Callee : nullptr;
  // An activation that is kept in a `std::function`.
  if (C.Operator == OO_Call && !Function && Call.Receiver.Objects.size() == 1)
    Function = Memory.object(Call.Receiver.Objects.front()).Function;
  if (!Function || !Code.isKnownLibrary(Function))
    return;
  const api::TensorOperation Does = api::tensorOperationOf(Function);
  if (!Does.How && !Does.IsInPlace)
    return;
  SmallVector<ListItem, 4> Given = itemsOf(Call);
  if (C.Receiver && Function == C.Callee)
    Given.insert(Given.begin(), ListItem{Call.Receiver, C.Receiver->getType()});
  const std::optional<Value> Result =
      call(Function, Does, Given, {C.Site, C.Site->getType(), &Call});
  if (Does.IsInPlace && !Given.empty()) {
    const bool Reshapes =
        Does.Replaces || (Does.How && api::isReshaping(*Does.How));
    // Any of the tensors may be the one that takes the result.
    for (const ListItem &Each : ArrayRef(Given).drop_front())
      if (Does.Replaces && !C.Receiver)
        writeInPlace(Each.Held, {}, Reshapes);
    const Value Same =
        writeInPlace(Given.front().Held, Result.value_or(Value()), Reshapes);
    Call.standIn(api::kindOf(C.Site->getType()) == api::TypeKind::Tensor
                     ? Same
                     : Value());
  } else if (Result) {
    Call.standIn(*Result);
  }
}

void Operations::setAutocast(bool MayBeOn) {
  api::Surroundings Now = *Around;
  Now.MayAutocast = MayBeOn;
  Around.set(Now);
}

void Operations::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through != Invocation::Library)
    return;
  if (api::setsDefaultDtype(C)) {
    api::Surroundings Now = *Around;
    Now.DefaultDtype = Dtype::Unknown;
    Around.set(Now);
  } else if (api::isAboutAutocast(C)) {
    setAutocast(true);
  } else if (api::isLibTorchs(C) && Call.How != api::Operation::Backward &&
             api::queryOf(C) == api::Query::None) {
    Types.loseLayouts(Call.objects());
    for (const ObjectId Id : Memory.only(Sort::Tensor, Call.objects()))
      Values.useAsMatrix(Id);
  }
}

void Operations::unseen(const UnseenCode &Code) {
  for (const ObjectId Id : Memory.only(Sort::Tensor, Code.objects())) {
    Values.useAsMatrix(Id);
    Values.overwrite(Id);
  }
  if (Code.Unparsed && Code.Unparsed->MaySetGradMode)
    setAutocast(true);
}

} // namespace clang::nntidy::facts
