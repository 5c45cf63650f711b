// The result of following one constructor or function, with all that it calls.
#pragma once

#include "facts/constants/Scalars.h"

namespace clang::nntidy::facts {

using LoopId = unsigned;

/// One execution of a loop statement.
struct Loop {
  const Stmt *Site;
  LoopId Parent;
};

struct Run {
  explicit Run(const UserCode &Code) : Known(Code, Branches, Memory, Table) {}

  Paths Branches;
  Heap Memory{Branches};
  Terms Table;
  Conditions Tests{Branches, Table};
  Scalars Known;

  /// Where it began; null for an implicit constructor.
  const FunctionDecl *Root = nullptr;
  /// The class and the object under construction, for a run of
  /// `runConstruction`.
  const CXXRecordDecl *Class = nullptr;
  std::optional<ObjectId> Self;
  bool SelfReachesUnseenCode = false;

  /// The first stands for the code outside any loop.
  std::vector<Loop> Loops{{nullptr, 0}};
  /// What the function returns.
  Ids Result;
  /// Every function that was followed.
  llvm::DenseSet<SourceKey> Entered;

  /// Adds \p Inner and the loops around it to \p Marked.
  void markLoops(LoopId Inner, llvm::DenseSet<LoopId> &Marked) const {
    for (; Inner; Inner = Loops[Inner].Parent)
      Marked.insert(Inner);
  }

  bool isInside(LoopId Inner, LoopId Outer) const {
    while (Inner > Outer)
      Inner = Loops[Inner].Parent;
    return Inner == Outer;
  }
};

} // namespace clang::nntidy::facts
