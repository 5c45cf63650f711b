// Which objects a call into LibTorch or the standard library stores or returns.
#include "facts/engine/Interpreter.h"

#include "api/Runtime.h"
#include "api/Storage.h"
#include "api/Threads.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Value Interpreter::callLibrary(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const QualType Type = api::resultTypeOf(C);
  Value First = Call.subject();
  // What the call is given, less iterators into its own receiver and callbacks.
  Value Inputs;
  for (const Value &Argument : Call.Arguments)
    if (!intersect(Argument.Cells, Call.Receiver.Cells))
      Inputs.add(Argument);
  llvm::erase_if(Inputs.Objects, [&](ObjectId Id) {
    return Memory.object(Id).Kind == Sort::Closure &&
           Call.How != Operation::Insert && !api::bundlesSteps(C);
  });
  // A tuple holds a function, and does not run it.
  if (api::bundlesSteps(C) &&
      !Memory.only(Sort::Closure, Inputs.Objects).empty())
    return {Inputs.Objects};

  switch (Call.How) {
  case Operation::Make:
  case Operation::Emplace: {
    const auto [Built, Written] = api::forwardingOf(C);
    const Operands Passed{
        {},
        llvm::to_vector<4>(ArrayRef(Call.Arguments).take_back(Written.size())),
        Written};
    const Ids Made = construct(Built, nullptr, Passed, C.Site).Objects;
    const bool IsHandle =
        C.Receiver && api::kindOf(C.Receiver->getType()) == TypeKind::Handle;
    if (C.Receiver)
      store(Call.Receiver, Made, C.Site,
            IsHandle ? Heap::Update::Replace : Heap::Update::Append);
    return {Made, Call.Receiver.Cells, /*IsElement=*/C.Receiver && !IsHandle};
  }
  case Operation::Same:
  case Operation::Move:
    return First;
  case Operation::Element:
    // An iterator already stands for the elements.
    if (C.Arguments.empty() &&
        api::kindOf(C.subject()->getType()) == TypeKind::Iterator)
      return {First.Objects, First.Cells, /*IsElement=*/true, 0, First.Key};
    if (const std::optional<int64_t> Position = api::positionOf(C))
      return elementOf(First, Table.integer(*Position));
    return elementOf(First, C.Receiver && C.Arguments.size() == 1
                                ? Call.Arguments.front().Term
                                : 0);
  case Operation::ForEach:
    repeat(
        C.Site, nullptr,
        [&] {
          const Value Any = elementOf(First, 0);
          if (!Call.Arguments.empty() &&
              !callClosures(Call.Arguments.back().Objects, {Any}, C.Site))
            runCallbacks(Call, Any);
        },
        nullptr);
    return {};
  case Operation::Resize:
    if (C.Arguments.size() == 1)
      Inputs = defaultElement(api::pointee(C.Receiver->getType()), C.Site);
    [[fallthrough]];
  case Operation::Insert:
    if (!api::isMap(
            api::pointee(C.subject() ? C.subject()->getType() : QualType())))
      noteCopies(Call, Inputs.Objects);
    store(First, Inputs.Objects, C.Site, Heap::Update::Append);
    return {Inputs.Objects, First.Cells, /*IsElement=*/true};
  case Operation::Reset:
    store(First, Inputs.Objects, C.Site, Heap::Update::Replace);
    return {};
  case Operation::Swap: {
    const Value &Second = Call.Arguments.back();
    store(First, Second.Objects, C.Site,
          First.IsElement ? Heap::Update::Append : Heap::Update::Replace);
    store(Second, First.Objects, C.Site,
          Second.IsElement ? Heap::Update::Append : Heap::Update::Replace);
    return {};
  }
  case Operation::Exchange:
    store(First, Call.Arguments.back().Objects, C.Site,
          First.IsElement ? Heap::Update::Element : Heap::Update::Replace);
    return {First.Objects};
  case Operation::Tie:
    return Inputs;
  case Operation::CopyOut:
  case Operation::Generate: {
    const unsigned Output = api::outputArgument(C);
    if (Output >= Call.Arguments.size())
      return {};
    const Value Made = runCallbacks(Call, First);
    store(Call.Arguments[Output],
          Call.How == Operation::Generate ? Made.Objects : Inputs.Objects,
          C.Site, Heap::Update::Append);
    return {};
  }
  default:
    break;
  }
  if (api::returnsItsSubject(C, Call.How) && !First.Objects.empty())
    return {First.Objects};
  if (api::returnsView(Call.How)) {
    Value View = compute(Type, C.Site);
    for (const ObjectId Id : View.Objects)
      Memory.object(Id).PartOf = First.Objects;
    return View;
  }
  if (const std::optional<size_t> Function = api::threadFunctionOf(C)) {
    startThread(Type, ArrayRef(Call.Arguments).drop_front(*Function), C.Site);
    return {Inputs.Objects};
  }
  if (api::exposesStorage(C))
    return {{}, First.Cells, /*IsElement=*/true};
  Inputs.IsElement = true;
  if (api::callsOnce(C)) {
    branch({[&] { runCallbacks(Call, Inputs); }, [] {}});
    return {};
  }
  Value Returned = runCallbacks(Call, Inputs);
  if (!api::inStandardNamespace(C.Callee))
    return compute(Type, C.Site);
  // Any other standard function may return what it is given.
  if (Type->isScalarType() && !Type->isPointerType())
    return {};
  unite(Returned.Objects, Inputs.Objects);
  unite(Returned.Objects, Call.Receiver.Objects);
  return Returned;
}

} // namespace clang::nntidy::facts
