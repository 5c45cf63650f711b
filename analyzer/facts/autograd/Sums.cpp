// Losses that are added up or collected over the iterations of a loop.
#include "facts/autograd/Graphs.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// \p C adds its argument to its receiver.
void Graphs::addSum(const api::Call &C, ObjectId Total, Ids Added) {
  Sums.push_back({{C.Arguments.front(), declarationIn(C.Receiver),
                   Engine.iteration()->Site->getBeginLoc()},
                  Total,
                  std::move(Added)});
}

bool Graphs::outlivesIteration(const Value &Target) const {
  const Interpreter::Iteration *Inner = Engine.iteration();
  return Inner && !Target.Cells.empty() &&
         llvm::all_of(Target.Cells, [&](CellId Id) {
           const std::optional<ObjectId> Owner = Memory.cell(Id).Owner;
           return Owner ? *Owner < Inner->FirstObject ||
                              Memory.object(*Owner).Origin == Birth::Existing
                        : Id < Inner->FirstCell;
         });
}

/// `history[i] = loss`, and the same with `copy_` or `index_put_`.
void Graphs::addToHistory(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Engine.iteration() || !C.Receiver || C.Arguments.empty() ||
      api::overwriteOf(C) != api::Overwrite::Replaces ||
      !api::writesValues(C) || Call.Receiver.Objects.size() != 1)
    return;
  const auto *Given = llvm::find_if(C.Arguments, [](const Expr *Each) {
    return api::kindOf(Each->getType()) == TypeKind::Tensor;
  });
  ObjectId Base = Call.Receiver.Objects.front();
  const Expr *Named = C.Receiver;
  while (const std::optional<api::Call> View =
             api::asCall(api::unwrap(Named))) {
    if (api::operationOf(*View) != api::Operation::View ||
        Memory.object(Base).PartOf.size() != 1)
      return;
    Base = Memory.object(Base).PartOf.front();
    Named = View->subject();
  }
  if (Given != C.Arguments.end() && Base < Engine.iteration()->FirstObject)
    Sums.push_back(
        {{*Given, declarationIn(Named),
          Engine.iteration()->Site->getBeginLoc()},
         Base,
         valuesIn(Call.Arguments[Given - C.Arguments.begin()].Objects)});
}

/// `total = total + loss`.
void Graphs::stored(const Store &Change) {
  const Value &Target = Change.Target;
  if (Change.Objects.size() != 1 || Target.Objects.empty() ||
      Target.IsElement || !outlivesIteration(Target))
    return;
  const std::optional<api::Call> C = api::asCall(Change.Site);
  const ObjectId Total = Change.Objects.front();
  if (!C || C->Operator != OO_Equal ||
      api::kindOf(C->Receiver->getType()) != TypeKind::Tensor ||
      llvm::none_of(Target.Objects, [&](ObjectId Old) {
        return (Old < Engine.iteration()->FirstObject ||
                Memory.object(Old).Origin == Birth::Existing) &&
               llvm::binary_search(Modules[Total].Inputs, Old);
      }))
    return;
  Ids Added = node(Total).Sources;
  llvm::erase_if(Added, [&](ObjectId Id) {
    return llvm::is_contained(Target.Objects, Id);
  });
  addSum(*C, Total, Added);
}

/// A collection gets an alias of the loss, so that a `backward()` through the
/// collection can be told from one on the loss itself.
void Graphs::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if ((Call.How != api::Operation::Insert &&
       Call.How != api::Operation::Emplace) ||
      C.Arguments.size() != 1 || !outlivesIteration(Call.Receiver) ||
      api::kindOf(C.Arguments.front()->getType()) != TypeKind::Tensor ||
      api::kindOf(api::pointee(C.Receiver->getType())) != TypeKind::Collection)
    return;
  Ids Stored;
  for (ObjectId Id : Call.Arguments.front().Objects) {
    unite(Acting, Id);
    node(Id).Used = true;
    if (!node(Id).Sources.empty() || node(Id).Differentiated) {
      const ObjectId Loss = std::exchange(Id, Memory.alias(Id));
      Node &Alias = node(Id) = node(Loss);
      Alias.Sources = {Loss};
      Alias.Differentiated = false;
      addSum(C, Id, {Loss});
    }
    unite(Stored, Id);
  }
  Call.Arguments.front() = {Stored};
}

void Graphs::judgeSums() {
  const auto Has = [](const Ids &Set, ObjectId Id) {
    return llvm::binary_search(Set, Id);
  };
  for (const Sum &Each : Sums) {
    // One iteration may differentiate what another leaves.
    if (const Node &Total = node(Each.Total);
        Has(Fate.Differentiated, Each.Total) ||
        (Total.Detached && Total.CutAt.isValid()))
      Facts.NeededSums.insert(Each.Where.Loss->getExprLoc());
    for (const ObjectId Id : Each.Added) {
      const Node &Added = node(Id);
      if (Added.State == Graph::Cut || Added.State == Graph::Constant ||
          (Added.Detached && Added.CutAt.isValid()))
        continue;
      // Its graph is used up, so nobody can want it later.
      if (Added.Differentiated ||
          (Added.IsLoss && Has(Fate.Differentiated, Id)) ||
          llvm::any_of(Added.Sources, [&](ObjectId From) {
            return node(From).Differentiated;
          }))
        Facts.RetainedGraphs.push_back(Each.Where);
      else if (Added.IsLoss && Added.State == Graph::Attached &&
               !Has(Fate.KeptAttached, Each.Total))
        Facts.RetainedGraphs.emplace_back(Each.Where).EvaluatedIn = State.Root;
    }
  }
}

} // namespace clang::nntidy::facts
