// A run reduced to its training events and the paths between them.
#pragma once

#include "facts/engine/Run.h"

namespace clang::nntidy::facts {

enum class EventKind {
  None,     ///< Only joins or splits paths.
  Backward, ///< `On` is the accumulator, if it goes through one.
  ClearOptimizer,
  ClearModule,
  Step,
  SchedulerStep,
  Clip,
  Unscale,
  /// An optimizer, a module or a struct is built, or makes way for a new one.
  Make,
  Unseen,        ///< Code that may do what `May` says, to `On` or to anything.
  NextIteration, ///< The way back to the top of `Loop`.
  Assume,        ///< The path needs `Test` to hold.
};

/// What an event is done to.
struct Target {
  /// Any one of these; empty if it is not known.
  Ids Objects = {};
  /// Which element of a collection it is.
  TermId Key = 0;
  /// Another iteration may find another element.
  bool Varies = false;

  bool operator==(const Target &Other) const {
    return !Objects.empty() && Objects == Other.Objects && Key == Other.Key;
  }
};

/// What code that cannot be read may do.
struct Powers {
  bool Backward = false;
  bool Clear = false;
  bool Step = false;
};
constexpr Powers Anything{true, true, true};

/// How code that is not visible could get at an optimizer or its modules.
enum class Route {
  Direct,
  /// It is a callback, which can reach only what its maker could.
  Callback,
  /// It is given an object that holds a callback, and nothing else of note.
  HeldCallback,
};

using NodeId = unsigned;

/// The part that a `nntidy::GradScaler` has in an event.
enum class Scaling { None, Disabled, Active };

struct Event {
  EventKind Kind = EventKind::None;
  SourceLocation Site = {};
  Target On = {};
  /// The tensors that are clipped or differentiated.
  Ids Tensors = {};
  Powers May = {};
  Route Through = Route::Direct;
  /// For `Step`: it runs in just one iteration of its loop.
  bool Once = false;
  /// For `Clip`: the code reads the norm that it returns.
  bool IsRead = false;
  TermId Test = 0;
  /// For `Clip`: its bound, if that is a constant.
  std::optional<double> Bound = std::nullopt;
  /// For `Backward`, `Unscale` and `Step`.
  Scaling Scaler = Scaling::None;

  /// The call in the first function that the event lies behind, if any.
  SourceLocation Via = {};
  LoopId Loop = 0;
  /// Objects from this one on were made after it.
  ObjectId FirstLater = 0;
  /// The tests that hold there, for `Conditions::holdingAt`.
  unsigned Tests = 0;
  SmallVector<NodeId, 2> Next = {}, Previous = {};
};

struct Flow {
  static constexpr NodeId Entry = 0, Exit = 1;

  std::vector<Event> Nodes{2};
  /// A module may have been left where a callback finds it.
  bool SharesModule = false;
  /// The same for an optimizer, or for a lambda that acts on either.
  bool SharesOptimizer = false;
  /// Code that is not visible may have kept hold of an optimizer.
  bool LosesOptimizer = false;
  /// A `goto` or recursion may repeat events that are in no loop.
  bool Jumps = false;
  /// A hole in it may hold a `backward()` or a step.
  bool HidesUpdate = false;

  void link(NodeId From, NodeId To) {
    Nodes[From].Next.push_back(To);
    Nodes[To].Previous.push_back(From);
  }

  enum Direction { Forwards, Backwards };

  /// The first nodes that pass \p Stops on each path from \p Start, the nearest
  /// first.
  SmallVector<NodeId, 2> nearest(NodeId Start, Direction Way,
                                 llvm::function_ref<bool(NodeId)> Stops) const;
};

} // namespace clang::nntidy::facts
