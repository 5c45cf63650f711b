#include "checks/tensor/Faults.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace clang::nntidy::checks {

using api::Aspect;
using api::Problem;
using facts::TensorFault;
using facts::TensorSide;

static StringRef placeOf(const TensorSide &Side) {
  if (Side.Place == api::Device::Host)
    return "the CPU";
  return Side.Place == api::Device::Other ? "another device"
                                          : "the chosen device";
}

static std::string causeOf(const TensorFault &Fault) {
  const TensorSide First = Fault.First.value_or(TensorSide()),
                   Second = Fault.Second.value_or(TensorSide());
  const std::string Name = "'" + Fault.Operation.str() + "'",
                    Tensor = "a tensor of shape " + First.Shape;
  const std::string For =
      First.Role.empty() ? "" : " for '" + First.Role.str() + "'";
  const std::string &Given = Fault.Given, &Wanted = Fault.Wanted;
  switch (Fault.What) {
  case Problem::Features:
  case Problem::Channels:
    return llvm::formatv(
        "{0} takes {1} {2}, and is given {3} in {4}", Name, Wanted,
        Fault.What == Problem::Features ? "features" : "channels", Given,
        Tensor);
  case Problem::Rank:
    return llvm::formatv("{0} needs {1} dimension{2}{3}, and is given {4}",
                         Name, Wanted, Wanted == "1" ? "" : "s", For, Tensor);
  case Problem::Axis:
    return llvm::formatv("{0} is given dimension {1}, which {2} does not have",
                         Name, Given, Tensor);
  case Problem::Index:
    return llvm::formatv("{0} is given {1} for an axis of {2}, in {3}", Name,
                         Given, Wanted, Tensor);
  case Problem::Pair:
    return llvm::formatv(
        "{0} is given the shapes {1} and {2}, where {3} does not fit {4}", Name,
        First.Shape, Second.Shape, Given, Wanted);
  case Problem::Growth:
    return llvm::formatv(
        "{0} works in place on {1}, which cannot grow to fit {2}", Name, Tensor,
        Second.Shape);
  case Problem::Count:
    return llvm::formatv("{0} cannot make {1} of {2} elements, in {3}", Name,
                         Wanted, Given, Tensor);
  case Problem::Target:
    return llvm::formatv("{0} needs a target of shape {1} for an input of "
                         "shape {2}{3}, and is given {4}",
                         Name, Wanted, Second.Shape,
                         api::isOverClasses(Fault.Operation)
                             ? ", whose second axis it takes for the classes"
                             : "",
                         First.Shape);
  case Problem::Remainder:
    if (Fault.First)
      return llvm::formatv(
          "{0} needs a multiple of {1}, and is given {2} in {3}", Name, Wanted,
          Given, Tensor);
    return llvm::formatv(
        "{0} cannot share a width of {1} among {2} {3}", Name, Given, Wanted,
        Fault.Operation.starts_with("Conv") ? "groups" : "heads");
  case Problem::Negative:
    return llvm::formatv("{0} is built with a size of {1}", Name, Given);
  case Problem::TooSmall:
    return llvm::formatv("the window of {0} is larger than {1}", Name, Tensor);
  case Problem::OtherShape:
    return llvm::formatv(
        "{0} needs a tensor that fits the shape {1}, and is given {2}", Name,
        Wanted, First.Shape);
  case Problem::Dtype:
    return llvm::formatv("{0} needs {1}{2}, and is given {3}", Name, Wanted,
                         For, api::nameOf(First.Element));
  case Problem::MixedDtypes:
    return Second.Layer.empty()
               ? llvm::formatv("{0} is given {1} and {2}", Name,
                               api::nameOf(First.Element),
                               api::nameOf(Second.Element))
                     .str()
               : llvm::formatv("{0} has {1} weights, and is given {2}", Name,
                               api::nameOf(Second.Element),
                               api::nameOf(First.Element))
                     .str();
  case Problem::MixedDevices:
    return Second.Layer.empty()
               ? llvm::formatv("{0} is given a tensor on {1} and one on {2}",
                               Name, placeOf(First), placeOf(Second))
                     .str()
               : llvm::formatv("{0} is on {1}, and is given a tensor on {2}",
                               Name, placeOf(Second), placeOf(First))
                     .str();
  case Problem::HostRead:
    return llvm::formatv("the CPU reads the memory of a tensor on {0}",
                         placeOf(First));
  case Problem::HostMemory:
    return llvm::formatv("{0} takes the CPU's memory for that of {1}", Name,
                         placeOf(First));
  case Problem::DeviceMemory:
    return llvm::formatv("{0} takes the memory of {1} for the CPU's", Name,
                         placeOf(Second));
  }
  llvm_unreachable("each problem has its words");
}

std::string messageOf(const TensorFault &Fault) {
  const auto IsChosen = [](const std::optional<TensorSide> &Side) {
    return Side && Side->Place == api::Device::Chosen;
  };
  const bool Crashes =
      Fault.What == Problem::HostRead || Fault.What == Problem::DeviceMemory;
  const bool Depends = api::aspectOf(Fault.What) == Aspect::Device &&
                       (IsChosen(Fault.First) || IsChosen(Fault.Second));
  return causeOf(Fault) +
         (Crashes ? "; this will crash" : "; this will throw") +
         (Depends ? " unless that is the CPU" : "");
}

static std::string originOf(const TensorSide &Side, Aspect Kind) {
  if (Kind == Aspect::Shape)
    return Side.Layer.empty() ? "the shape " + Side.Shape + " comes from here"
                              : "the layer is built here";
  const StringRef Subject = Side.Layer.empty() ? "the tensor" : "the layer";
  return Kind == Aspect::Dtype
             ? llvm::formatv("{0} gets the dtype {1} here", Subject,
                             api::nameOf(Side.Element))
                   .str()
             : llvm::formatv("{0} is put on {1} here", Subject, placeOf(Side))
                   .str();
}

void TensorFaultCheck::report(facts::Unit &Facts, Aspect Kind) {
  // Two layers that do not fit are one fault, wherever their model runs.
  llvm::MapVector<std::pair<SourceLocation, SourceLocation>,
                  SmallVector<const TensorFault *, 2>>
      ByPlace;
  for (const TensorFault &Fault : Facts.tensors().Faults) {
    if (api::aspectOf(Fault.What) != Kind)
      continue;
    if (Kind == Aspect::Shape && Fault.First && Fault.Second &&
        !Fault.Second->Layer.empty())
      ByPlace[{{}, Fault.Second->From}].push_back(&Fault);
    else
      ByPlace[{Fault.At.Site, {}}].push_back(&Fault);
  }
  for (const auto &Repeats : llvm::make_second_range(ByPlace)) {
    const TensorFault &Fault = *Repeats.front();
    diag(Fault.At.Site, "%0") << messageOf(Fault) << fixFor(Repeats).hints();
    for (const std::optional<TensorSide> &Side : {Fault.First, Fault.Second})
      if (Side && Side->From != Fault.At.Site)
        note(Side->From, originOf(*Side, Kind));
    if (Fault.Flag)
      note(Fault.Flag->getLocation(),
           Fault.IsFlagSet ? "this happens when this flag is true"
                           : "this happens when this flag is false");
    noteCall(Fault.At);
  }
}

} // namespace clang::nntidy::checks
