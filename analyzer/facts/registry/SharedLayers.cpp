// Layers under two keys. `parameters()` lists theirs twice.
#include "facts/registry/Faults.h"

#include "api/Runtime.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

/// Whether there are optimizers, and none takes `parameters()` as it comes.
static bool picksParameters(const UserCode &Code) {
  bool HasOptimizer = false, TakesAll = false;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *S) {
      if (!isa<CXXConstructExpr, CallExpr>(S) ||
          !api::isOptimizer(cast<Expr>(S)->getType()))
        return;
      HasOptimizer = true;
      for (const Stmt *Argument : S->children())
        TakesAll |= anyCall(Argument, api::listsAllParameters);
    });
  return HasOptimizer && !TakesAll;
}

/// Whether the two calls run on the same paths.
static bool runTogether(const UserCode &Code, const Registration &A,
                        const Registration &B) {
  if (!A.IsConditional && !B.IsConditional)
    return true;
  if (A.Site->getSourceRange().fullyContains(B.Site->getSourceRange()))
    return true;
  const Path First(Code, std::min(A.Site->getExprLoc(), B.Site->getExprLoc()));
  const Path Last(Code, std::max(A.Site->getExprLoc(), B.Site->getExprLoc()));
  return isa_and_nonnull<CompoundStmt>(First.holder()) &&
         First.holder() == Last.holder() &&
         First.statement() != Last.statement() &&
         !Code.bodies().jumpsOut(First.statement(), Last.statement());
}

/// An object that was made in a loop stands for `layers[i]` and `layers[j]`
/// alike. Only the variable that it was made in is sure to mean one of them.
static bool meansOne(const Trace &In, ObjectId Id, const Registration &Call) {
  if (!In[Id].IsElement)
    return true;
  bool NamesVariable = false;
  forEachStatement(Call.Site->getArg(1), [&](const Stmt *S) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(S);
        Use && isa<VarDecl>(Use->getDecl()) && In[Id].Site)
      NamesVariable |= Use->getDecl()->getSourceRange().fullyContains(
          In[Id].Site->getSourceRange());
  });
  return NamesVariable;
}

/// The calls that put one known module into one known registry.
static bool isPlain(const Trace &In, const Registration &Call) {
  return Call.How == api::Operation::RegisterModule && !Call.IsGenerated &&
         Call.Owners.size() == 1 && Call.Objects.size() == 1 &&
         (!In[Call.Owners.front()].IsElement ||
          In[Call.Owners.front()].Origin == Birth::Built);
}

/// Whether each constructor registers a layer with parameters in \p Field.
static bool registersOwn(States &Holds, const ValueDecl *Field) {
  const auto Twins = Holds.program().builtInto(Field);
  return !Twins.empty() && llvm::all_of(Twins, [&](const auto &Twin) {
    const Trace &In = *Twin.first;
    return api::has(Holds.heldBy(In, Twin.second), api::State::Parameters) &&
           llvm::any_of(In.Registrations, [&](const Registration &Call) {
             return !Call.IsConditional && Call.Owners == Ids{*In.Self} &&
                    Call.Objects == Ids{Twin.second};
           });
  });
}

static void readTrace(States &Holds, const Trace &In,
                      std::vector<SharedLayer> &Found) {
  const UserCode &Code = Holds.program().code();
  // By owner and by module: the first call that registers it, or its container.
  llvm::DenseMap<std::pair<ObjectId, ObjectId>, const Registration *> Direct,
      Contained;
  for (const Registration &Call : In.Registrations) {
    if (!isPlain(In, Call))
      continue;
    const ObjectId Owner = Call.Owners.front(), Id = Call.Objects.front();
    Direct.try_emplace({Owner, Id}, &Call);
    if (In[Id].Origin == Birth::Built && !In[Id].IsCollected)
      for (const ObjectId Child : In[Id].Children)
        if (!In[Child].IsCollected && !In[Child].IsElement)
          Contained.try_emplace({Owner, Child}, &Call);
  }
  for (const Registration &Call : In.Registrations) {
    if (!isPlain(In, Call))
      continue;
    const ObjectId Owner = Call.Owners.front(), Id = Call.Objects.front();
    const auto Report = [&](const Registration *Other, ObjectId Shared) {
      if (Other && Other->Site != Call.Site &&
          (!Call.Key || Call.Key != Other->Key) && meansOne(In, Shared, Call) &&
          meansOne(In, Shared, *Other) &&
          (runTogether(Code, Call, *Other) ||
           (!Other->IsConditional &&
            llvm::any_of(In.Additions, [&](const Registration &Added) {
              return Added.Owners == Other->Objects &&
                     Added.Objects == Call.Objects &&
                     runTogether(Code, Added, Call);
            }))))
        Found.push_back({Call.Site->getExprLoc(), Other->Site->getExprLoc(),
                         Other->Objects == Call.Objects
                             ? SharedLayer::SecondCall
                             : SharedLayer::Holder});
    };
    if (const Item &Layer = In[Id]; Layer.Origin == Birth::Built) {
      if (!api::has(Holds.heldBy(In, Id), api::State::Parameters))
        continue;
      Report(Direct.lookup({Owner, Id}), Id);
      Report(Contained.lookup({Owner, Id}), Id);
    } else if (Layer.Origin == Birth::Existing && Layer.PartOf.size() == 1 &&
               registersOwn(Holds, Layer.Source)) {
      Report(Direct.lookup({Owner, Layer.PartOf.front()}),
             Layer.PartOf.front());
    }
  }
}

/// Whether some call of `nntidy::tie` names the member that holds \p Layer.
static bool isTied(const UserCode &Code, const Trace &In, ObjectId Layer) {
  const FieldDecl *Home = In.homeOf(Layer);
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Function) {
    return anyCall(Function->getBody(), [&](const api::Call &C) {
      if (api::runtimeCallOf(C) != api::RuntimeCall::Tie)
        return false;
      bool Names = !Home;
      forEachStatement(C.Site, [&](const Stmt *S) {
        Names |= isa<Expr>(S) && declarationIn(cast<Expr>(S)) == Home;
      });
      return Names;
    });
  });
}

/// A layer's weight that its owner registers again, and a layer that a loop
/// adds to a container again and again.
static void readRepeats(States &Holds, const Trace &In,
                        std::vector<SharedLayer> &Found) {
  for (const Registration &Call : In.Registrations) {
    if (Call.How != api::Operation::RegisterParameter || Call.IsGenerated ||
        Call.Objects.size() != 1)
      continue;
    const Item &Weight = In[Call.Objects.front()];
    if (Weight.Origin != Birth::Existing || Weight.PartOf.size() != 1 ||
        api::nameOf(Weight.Source) != "weight" ||
        !api::isLayer(In[Weight.PartOf.front()].Class) ||
        isTied(Holds.program().code(), In, Weight.PartOf.front()))
      continue;
    for (const Registration &Other : In.Registrations)
      if (isPlain(In, Other) && Other.Owners == Call.Owners &&
          Other.Objects == Weight.PartOf && !Other.IsConditional)
        Found.push_back({Call.Site->getExprLoc(), Other.Site->getExprLoc(),
                         SharedLayer::Holder, /*IsParameter=*/true});
  }
  for (const Registration &Call : In.Additions)
    if (Call.RepeatedBy && api::has(Holds.heldBy(In, Call.Objects.front()),
                                    api::State::Parameters))
      Found.push_back({Call.Site->getExprLoc(), Call.RepeatedBy->getBeginLoc(),
                       SharedLayer::Loop});
}

std::vector<SharedLayer> findSharedLayers(const Program &All) {
  std::vector<SharedLayer> Found;
  States Holds(All);
  for (const Trace &In : All.traces())
    if (!In.Unregisters && !In.SelfReachesUnseenCode &&
        !(In.Class && All.code().hasHoles(In.Class))) {
      readTrace(Holds, In, Found);
      readRepeats(Holds, In, Found);
    }
  if (!Found.empty() && picksParameters(All.code()))
    Found.clear();
  return Found;
}

} // namespace clang::nntidy::facts
