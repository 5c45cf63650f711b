// An exact run, with the domains that know tensors.
#pragma once

#include "facts/tensors/AutocastScopes.h"
#include "facts/tensors/Batches.h"
#include "facts/tensors/Images.h"
#include "facts/tensors/Iterators.h"
#include "facts/tensors/Modules.h"
#include "facts/tensors/Queries.h"
#include "facts/tensors/Undefined.h"

namespace clang::nntidy::facts {

struct TensorRun {
  TensorRun(const UserCode &Code, api::Surroundings Start, unsigned LoopSteps)
      : Code(Code), State(Code),
        Engine(Code, State,
               {"tensor", RunOptions::Counted, Action::UsesLibTorch,
                /*BuildsModules=*/true, LoopSteps}),
        Applies(Engine, Integers, Collections, Types, Reports, Start) {}

  const UserCode &Code;
  Run State;
  Interpreter Engine;
  Numbers Integers{Engine};
  // It comes first, to stand in for calls that would blur a list.
  Iterators Cursors{Engine, Collections};
  Lists Collections{Engine};
  Tensors Types{Engine, Integers, Collections};
  Faults Reports{Engine, Integers, Types};
  Undefined Blanks{Engine, Integers, Reports};
  Operations Applies;
  AutocastScopes Precision{Engine, Applies};
  Queries Asks{Engine, Integers, Collections, Types, Reports};
  Modules Models{Engine, Integers, Collections, Types, Reports, Applies};
  Batches Data{Engine, Integers, Collections, Types};
  Images Pictures{Engine, Integers, Types, Reports};
};

} // namespace clang::nntidy::facts
