// Options, devices, slices and the types that only wrap a value.
#include "facts/tensors/Tensors.h"

#include "api/Autograd.h"
#include "api/Values.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Operand;
using api::Wrapper;

static void setPart(Operand &Options, StringRef Name, Operand Part) {
  if (api::lendsOptions(Name)) {
    if (Part.Kind != Operand::Options)
      Options = {};
    else
      llvm::append_range(Options.Parts, Part.Parts);
    return;
  }
  std::erase_if(Options.Parts,
                [&](const Operand &Each) { return Each.Name == Name; });
  Part.Name = Name;
  Options.Parts.push_back(std::move(Part));
}

Operand Tensors::optionsFrom(const FunctionDecl *Maker, const Operands &Given) {
  if (Given.Written.size() == 1 &&
      Collections.wrapperOf(Given.Written[0]->getType()) == Wrapper::Options)
    return operandOf(Given.Arguments[0], Given.Written[0]->getType());
  Operand Options{Operand::Options};
  if (!Maker)
    return Given.Written.empty() ? Options : Operand();
  for (const auto &[Parameter, Argument, Written] :
       llvm::zip(Maker->parameters(), Given.Arguments, Given.Written))
    setPart(Options, Parameter->getName(),
            operandOf(Argument, Written->getType()));
  return Options;
}

Operand Tensors::placementFrom(const Operands &Given) {
  Operand All{Operand::Placement};
  for (const auto &[Argument, Written] :
       llvm::zip(Given.Arguments, Given.Written)) {
    const QualType Type = Written->getType();
    Operand Each = operandOf(Argument, Type);
    if (api::isText(Type)) {
      // Each literal that the text may be has a snapshot, and others have none.
      const bool MayBeOther =
          clash(snapshotOf(Argument.Objects).Type.Place, Device::Host);
      const Device Named = Each.Kind == Operand::Text
                               ? api::deviceNamed(Each.Word)
                           : MayBeOther ? Device::Chosen
                                        : Device::Unknown;
      Each = {.Type = {.Place = Named}, .NamesDevice = true};
    } else if (Each.Kind == Operand::Unknown) {
      Each.NamesDtype = Each.NamesDevice =
          Collections.wrapperOf(Type) != Wrapper::None;
    }
    if (Each.NamesDtype)
      All.Type.Element = Each.Type.Element;
    if (Each.NamesDevice)
      All.Type.Place = Each.Type.Place;
    All.NamesDtype |= Each.NamesDtype;
    All.NamesDevice |= Each.NamesDevice;
  }
  return All;
}

void Tensors::constructed(Creation &New) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(New.Site);
  const auto OperandAt = [&](size_t Index) {
    return operandOf(New.Arguments[Index], New.Written[Index]->getType());
  };
  Ids &Result = New.Result.Objects;
  switch (Collections.wrapperOf(New.Type)) {
  case Wrapper::Options:
    Result = valueOf(optionsFrom(Made ? Made->getConstructor() : nullptr, New))
                 .Objects;
    break;
  case Wrapper::Placement:
    Result = valueOf(placementFrom(New)).Objects;
    break;
  case Wrapper::Slice: {
    Operand Slice{Operand::Slice};
    for (size_t Index = 0; Index < New.Written.size(); ++Index)
      Slice.Parts.push_back(OperandAt(Index));
    // Where a library builds it, the defaults are not written out.
    Slice.Parts.resize(3, {Operand::Absent});
    Result = valueOf(New.IsCopy ? Slice.Parts.front() : Slice).Objects;
    break;
  }
  case Wrapper::Box:
    if (New.Written.empty())
      Result = valueOf({Operand::Absent}).Objects;
    else if (New.Written.size() > 1 && !New.Written[1]->isDefaultArgument())
      Result = valueOf({}).Objects;
    // An optional vector or tuple stays a list, whose elements can be read.
    else if (Collections.wrapperOf(api::pointee(New.Type)) == Wrapper::Box ||
             Collections.listOf(New.Arguments[0]) == Lists::Unknown)
      Result = valueOf(OperandAt(0)).Objects;
    else
      Result = New.Arguments[0].Objects;
    break;
  default:
    if (api::isScriptValue(New.Type))
      loseLayouts(New.objects());
    return;
  }
  New.Result.Cells.clear();
}

void Tensors::callOnOptions(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  Operand Options = snapshotOf(Call.Receiver.Objects);
  if (C.Arguments.empty()) {
    const auto Part = llvm::find_if(Options.Parts, [&](const Operand &Each) {
      return Each.Name == C.Name;
    });
    Call.standIn({.Term = Part != Options.Parts.end() && Part->Whole.isKnown()
                              ? Integers.termOf(Part->Whole)
                              : Integers.doubtful()});
    return;
  }
  // A pooling's stride stays what its kernel was at first.
  if (C.Name == "kernel_size")
    Options = {};
  if (Options.Kind == Operand::Options)
    setPart(Options, C.Name,
            operandOf(Call.Arguments[0], C.Arguments[0]->getType()));
  Value Changed = valueOf(std::move(Options));
  Engine.overwrite(Call.Receiver, Changed, C.Site);
  Changed.Cells = Call.Receiver.Cells;
  Call.standIn(Changed);
}

/// Reads the number in an optional.
void Tensors::callOnBox(Invocation &Call) {
  const Operand Held = snapshotOf(Call.Receiver.Objects);
  if (Call.How == api::Operation::Same &&
      Call.site()->getType()->isArithmeticType())
    Call.standIn(
        {.Cells = Call.Receiver.Cells,
         .IsElement = true,
         .Term = Held.Whole.isKnown() ? Integers.termOf(Held.Whole) : 0});
}

void Tensors::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through != Invocation::Library)
    return;
  const Wrapper Receiver = Collections.wrapperOf(api::typeOf(C.calleeClass()));
  if (Receiver == Wrapper::Options && C.Receiver && C.Arguments.size() <= 1)
    return callOnOptions(Call);
  if (Receiver == Wrapper::Box && C.Receiver)
    return callOnBox(Call);
  // `options.device(kCUDA)`, or `torch::dtype(kLong)`.
  if (Collections.wrapperOf(C.Site->getType()) != Wrapper::Placement ||
      !api::setsPlacement(C))
    return;
  Operands Given = Call;
  SmallVector<const Expr *, 4> Written(C.Arguments);
  if (C.Receiver) {
    Given.Arguments.insert(Given.Arguments.begin(), Call.Receiver);
    Written.insert(Written.begin(), C.Receiver);
  }
  Given.Written = Written;
  Call.standIn(valueOf(placementFrom(Given)));
}

void Tensors::evaluated(const Expr *Site, Value &Found) {
  std::optional<Operand> Constant;
  if (const auto *Text = dyn_cast<StringLiteral>(Site);
      Text && Text->isOrdinary()) {
    if (const Device Place = api::deviceNamed(Text->getString());
        Place != Device::Unknown)
      Constant = {.Kind = Operand::Placement,
                  .Type = {.Place = Place},
                  .NamesDevice = true};
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(Site)) {
    if (!Site->getType()->isBuiltinType() && Found.Cells.empty())
      Constant = api::constantOf(Name);
  } else if (const auto *Assignment = dyn_cast<BinaryOperator>(Site);
             Assignment && Assignment->isAssignmentOp()) {
    // `options.bias() = false`, or `*size = 3`.
    if (const std::optional<api::Call> C =
            api::asCall(api::unwrap(Assignment->getLHS()));
        C && C->Receiver && !C->Receiver->HasSideEffects(Code.context()) &&
        llvm::is_contained({Wrapper::Options, Wrapper::Box},
                           Collections.wrapperOf(C->Receiver->getType())))
      Engine.blur(Engine.evaluate(C->Receiver).Cells);
  }
  if (!Constant)
    return;
  if (Constant->Type.Place == Device::Other)
    Integers.noteOtherDevice();
  Found.Objects = valueOf(*Constant).Objects;
}

} // namespace clang::nntidy::facts
