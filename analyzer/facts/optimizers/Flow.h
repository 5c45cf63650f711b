// A function reduced to its training events and the paths between them.
#pragma once

#include "facts/optimizers/Place.h"

namespace clang::nntidy::facts {

enum class EventKind {
  None,     ///< Only joins or splits paths.
  Backward, ///< `Target` is the accumulator, if it goes through one.
  ClearOptimizer,
  ClearModule,
  Step,
  SchedulerStep,
  Clip, ///< `Related` are the modules that it clips, if those are known.
  MakeOptimizer, ///< `Related` are the modules that it is known to own.
  /// Of a scheduler or an accumulator. `Related` is its optimizer.
  MakeAttachment,
  MakeModule, ///< `Related` are the modules that it was built from.
  AddParameters,
  Unseen,   ///< Code that may do what `May` says, to `Target` or to anything.
  NextPass, ///< The way back to the top of `Loop`.
  Assume,   ///< The path needs the variable `Target` to be, or not be, `Value`.
};

/// What code that cannot be read may do.
struct Powers {
  bool Backward = false;
  bool Clear = false;
  bool Step = false;
};

/// How code that is not visible could get at an optimizer or its modules.
enum class Route {
  Direct,
  /// It is a callback, which can reach only what its maker could.
  Callback,
  /// It is given an object that holds a callback, and nothing else of note.
  HeldCallback,
};

using NodeId = unsigned;
using LoopId = unsigned;

struct Event {
  EventKind Kind = EventKind::None;
  SourceLocation Site = {};
  Place Target = {};
  SmallVector<Place, 0> Related = {};
  /// The type of `Target`, without pointers.
  QualType Type = {};
  Powers May = {};
  Route Through = Route::Direct;
  /// For `Step`: it runs in just one pass of its loop.
  bool Once = false;
  /// For `Clip`: the code reads the norm that it returns.
  bool IsRead = false;
  int64_t Value = 0;
  bool Equal = false;

  /// The call in this function that the event lies behind, if any.
  SourceLocation Via = {};
  /// The innermost loop around it; 0 is the function itself.
  LoopId Loop = 0;
  SmallVector<NodeId, 2> Next = {};
};

struct Flow {
  static constexpr NodeId Entry = 0, Exit = 1;

  struct Loop {
    LoopId Parent;
    SourceLocation Site;
  };

  std::vector<Event> Nodes{2};
  std::vector<Loop> Loops{{0, {}}};
  /// A module may have been left where a callback finds it.
  bool LendsModule = false;
  /// The same for an optimizer, or for a lambda that acts on either.
  bool LendsOptimizer = false;
  /// Code that is not visible may have kept hold of an optimizer.
  bool SharesOptimizer = false;
  /// A `goto` or recursion may repeat events that are in no loop.
  bool Jumps = false;

  NodeId add(Event New) {
    Nodes.push_back(std::move(New));
    return Nodes.size() - 1;
  }

  bool isInside(NodeId Node, LoopId Outer) const {
    LoopId Inner = Nodes[Node].Loop;
    while (Inner > Outer)
      Inner = Loops[Inner].Parent;
    return Inner == Outer;
  }

  /// The nodes that a path from \p Start leads to.
  llvm::DenseSet<NodeId> after(NodeId Start) const;

  /// Whether anything happens in it.
  bool hasEvents() const;

  /// Drops the nodes that no path reaches or that only pass paths on, so that
  /// the flow is a summary whose size follows its events and not its code.
  void condense();
};

} // namespace clang::nntidy::facts
