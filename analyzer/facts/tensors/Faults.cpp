#include "facts/tensors/Faults.h"

namespace clang::nntidy::facts {

using api::Problem;

TensorSide Faults::sideOf(const api::Operand &Tensor, Problem What,
                          const Invocation *Call, api::SymbolNames &Names) {
  const TensorState Known = Types.stateOf(Tensor.Tag);
  TensorSide Side{Known.Type.Shape.str(Names), Known.Type.Element,
                  Known.Type.Place, Known.ShapeFrom};
  Side.Layer = Known.Layer;
  if (Tensor.Name != "self" && Tensor.Name != "input")
    Side.Role = Tensor.Name;
  if (api::aspectOf(What) != api::Aspect::Shape)
    Side.From = api::aspectOf(What) == api::Aspect::Dtype ? Known.DtypeFrom
                                                          : Known.DeviceFrom;
  if (!Call)
    return Side;
  if (Call->Receiver.Objects == Ids{Tensor.Tag})
    Side.Written = Call->Syntax.Receiver;
  for (const auto &[Argument, Written] :
       llvm::zip(Call->Arguments, Call->Written))
    if (Argument.Objects == Ids{Tensor.Tag})
      Side.Written = Written;
  return Side;
}

void Faults::entered() {
  Entries.push_back(
      {Memory.objectCount(), State.Tests.here(), Engine.guesses()});
}

bool Faults::isUnderTestSince(unsigned Point) const {
  return State.Tests.holdingAt(State.Tests.here()) !=
         State.Tests.holdingAt(Point);
}

/// A function that is given a tensor may choose what to do with it, by a
/// setting or a virtual call. Not every choice need suit every caller.
bool Faults::mayBeMeantForOthers(const TensorState &Given, Problem What) const {
  const auto Callee = llvm::find_if(Entries, [&](const Entry &Each) {
    return Each.FirstObject > Given.ShapeSince;
  });
  if (Callee == Entries.end() || Callee == Entries.begin())
    return false;
  return Engine.guesses() > std::prev(Callee)->Guesses ||
         (What != Problem::MixedDevices && isUnderTestSince(Callee->Tests));
}

/// A test of a loop's counter is not decided in its last iteration, so a branch
/// for the first is taken with what a later one has left.
bool Faults::mayBeMeantForEarlier(const TensorState &Given,
                                  SourceLocation Site) const {
  return llvm::any_of(
      Engine.lastIterations(), [&](const Interpreter::LastIteration &Each) {
        return isUnderTestSince(Each.Tests) &&
               (Passed.contains(Site) || (Given.ShapeSince >= Each.LoopStart &&
                                          Given.ShapeSince < Each.Start));
      });
}

void Faults::add(const api::Failure &Reason, StringRef Operation,
                 SourceLocation Site, const Invocation *Call,
                 api::SymbolNames &Names) {
  if (!Engine.isReachable() || Engine.isTried() || Integers.mayBeGuarded())
    return;
  if (Reason.First &&
      (mayBeMeantForOthers(Types.stateOf(Reason.First->Tag), Reason.What) ||
       mayBeMeantForEarlier(Types.stateOf(Reason.First->Tag), Site)))
    return;
  TensorFault Fault{Reason.What, here(Site), Operation, Reason.Given,
                    Reason.Wanted};
  for (const auto &[Tensor, Side] : {std::pair(Reason.First, &Fault.First),
                                     std::pair(Reason.Second, &Fault.Second)}) {
    if (!Tensor)
      continue;
    const TensorState Known = Types.stateOf(Tensor->Tag);
    if (Known.IsSpoiled ||
        (api::aspectOf(Reason.What) == api::Aspect::Device &&
         Known.Type.Place == api::Device::Chosen && Integers.mayBeOnlyOnHost()))
      return;
    *Side = sideOf(*Tensor, Reason.What, Call, Names);
    if (Reason.What == Problem::MixedDevices &&
        Known.Type.Place == api::Device::Host)
      Fault.Factory = Known.Factory;
  }
  Found.Faults.push_back(std::move(Fault));
  // One tensor is one fault, however often it is used.
  if (Reason.First && Reason.What != Problem::HostRead) {
    TensorState Wrong = Types.stateOf(Reason.First->Tag);
    Wrong.IsSpoiled = true;
    Types.set(Reason.First->Tag, std::move(Wrong));
  }
}

void Faults::dropSince(const Count &Before) {
  const auto Drop = [](auto &All, size_t Kept) {
    All.erase(All.begin() + std::min(Kept, All.size()), All.end());
  };
  Drop(Found.Faults, Before[0]);
  Drop(Found.Broadcasts, Before[1]);
  Drop(Found.LossInputs, Before[2]);
}

} // namespace clang::nntidy::facts
