// Code that did not parse. It may do what unseen code does, and also what only
// a statement can: assign to a variable, or jump.
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

Value Interpreter::callHole(const Invocation &Call, const Hole &Does) {
  const Value Made = callUnseen(
      {Call, Call.site(), nullptr, &Call.Syntax, nullptr, {}, &Does});
  escape(Call.objects());
  for (const auto &[Written, Argument] :
       llvm::zip(Call.Written, Call.Arguments)) {
    if (!llvm::is_contained(Does.Assigned, Written))
      continue;
    for (const CellId Id : Argument.Cells)
      Memory.forget(Id);
    store({{}, Argument.Cells},
          materialize(Written->getType(), Birth::Unknown, Call.site()),
          Call.site(), Heap::Update::Initial);
  }
  if (!Does.MayJump)
    return Made;
  const auto Return = [&] {
    if (function())
      addTo(frame().Returned, {materialize(function()->getReturnType(),
                                           Birth::Unknown, Call.site())});
    leaveTo(frame().Return);
  };
  const auto Leave = [&](ArrayRef<Exit *> Targets) {
    if (!Targets.empty())
      leaveTo(*Targets.back());
  };
  branch({[] {}, Return, [&] { Leave(frame().Breaks); },
          [&] { Leave(frame().Continues); }});
  return Made;
}

} // namespace clang::nntidy::facts
