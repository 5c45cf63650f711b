#include "checks/mode/Switching.h"

#include "api/Autograd.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {

using facts::Action;
using facts::Path;
using facts::TrainingFacts;
using facts::UserCode;

constexpr Action Training =
    Action::Differentiates | Action::Updates | Action::Unseen;

/// The module that \p Forward runs, ready for the name of a method.
static std::string modelOf(Fix &Edit, const CallExpr *Forward) {
  const std::optional<api::Call> C = api::asCall(Forward);
  return C && C->Receiver ? Edit.callOn(C->Receiver) : "this->";
}

/// Whether the module of \p Forward has its name before \p S begins.
static bool isNamedBefore(const CallExpr *Forward, const Stmt *S) {
  bool Named = true;
  if (const std::optional<api::Call> C = api::asCall(Forward))
    facts::forEachStatement(C->Receiver, [&](const Stmt *Part) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(Part))
        Named &=
            !isa<VarDecl, BindingDecl>(Name->getDecl()) ||
            !S->getSourceRange().fullyContains(Name->getDecl()->getLocation());
    });
  return Named;
}

/// The loop over batches that holds \p Forward, or else its own statement.
/// Neither may do what is \p Unwanted.
static Path stretchAround(const UserCode &Code, const CallExpr *Forward,
                          Action Unwanted) {
  const Path Own(Code, Forward->getExprLoc());
  Path Loop = Own.outer();
  while (Loop.statement() && !facts::isLoop(Loop.statement()))
    Loop = Loop.outer();
  for (const Path &Each : {Loop, Own})
    if (Each.statement() && isNamedBefore(Forward, Each.statement()) &&
        !Code.may(Each.statement(), Unwanted))
      return Each;
  return {Code, {}};
}

Fix addEval(const UserCode &Code, const TrainingFacts &Facts,
            const CallExpr *Forward) {
  const bool TrainsOn = llvm::any_of(
      Facts.Modes.MissingEvals, [&](const facts::MissingEval &Each) {
        return Each.TrainsOn &&
               Each.Site->getExprLoc() == Forward->getExprLoc();
      });
  Fix Edit(Code, TrainsOn ? "call eval() before and train() after"
                          : "call eval() first");
  const Path At = stretchAround(Code, Forward, Training | Action::SetsMode);
  if (!At.statement() ||
      Facts.Modes.NotOnlyEvaluated.contains(Forward->getExprLoc()) ||
      (TrainsOn && Code.bodies().jumpsOut(At.statement(), At.statement())))
    return Edit;
  const std::string Model = modelOf(Edit, Forward);
  return Edit.addAround(At, {Model + "eval();"},
                        TrainsOn ? Fix::Lines{Model + "train();"}
                                 : Fix::Lines());
}

/// Whether \p S, or a function that it calls, holds one of \p Sites.
static bool reaches(const UserCode &Code, const Stmt *S,
                    const std::set<SourceLocation> &Sites) {
  const auto Holds = [&](const Stmt *Text) {
    const CharSourceRange Range =
        Code.context().getSourceManager().getExpansionRange(
            Text->getSourceRange());
    const auto First = Sites.lower_bound(Range.getBegin());
    return First != Sites.end() && *First <= Range.getEnd();
  };
  return Holds(S) || llvm::any_of(Code.actions().calledBy(S),
                                  [&](const FunctionDecl *Callee) {
                                    // What a forward returns is judged
                                    // where it is called.
                                    return !api::isForward(Callee) &&
                                           Holds(Callee->getBody());
                                  });
}

static bool mayTrain(const UserCode &Code, const TrainingFacts &Facts,
                     const Stmt *S) {
  return Code.may(S, Training) ||
         reaches(Code, S, Facts.Autograd.Differentiated);
}

/// The statements from \p At to the end of its block.
static SmallVector<const Stmt *> restOfBlock(const Path &At) {
  const auto *Block = dyn_cast<CompoundStmt>(At.holder());
  if (!Block)
    return {At.statement()};
  return {llvm::find(Block->body(), At.statement()), Block->body_end()};
}

/// Whether a forward from \p At on may need the evaluation mode that it now
/// has.
static bool evaluatesLater(const UserCode &Code, const TrainingFacts &Facts,
                           Path At) {
  for (; At.statement(); At = At.outer())
    for (const Stmt *S : restOfBlock(At)) {
      if (isa<Expr>(S) && !Code.may(S, Action::RunsModule) &&
          Code.may(S, Action::SetsMode))
        return false;
      if (reaches(Code, S, Facts.Modes.NotOnlyTrained))
        return true;
    }
  return false;
}

Fix addTrain(const UserCode &Code, const TrainingFacts &Facts,
             const facts::MissingTrain &Forward) {
  Fix Edit(Code, "call train() first");
  const Path At =
      stretchAround(Code, Forward.Site, Action::SetsMode | Action::Unseen);
  // An `eval()` at the end of the loop's last iteration will run again.
  if (Forward.HasFixedPart ||
      Facts.Modes.NotOnlyTrained.contains(Forward.Site->getExprLoc()) ||
      (Forward.Loop.isInvalid() && evaluatesLater(Code, Facts, At)))
    return Edit;
  return Edit.addBefore(At, {modelOf(Edit, Forward.Site) + "train();"});
}

bool mayReturnGraph(const UserCode &Code, const Path &At) {
  // A function that calls `eval()` says that it only predicts.
  return api::canHoldState(At.function()->getReturnType()) &&
         !facts::anyCall(At.function()->getBody(), [&](const api::Call &C) {
           return api::modeSetBy(C, Code.context()) == api::Mode::Eval;
         });
}

bool mayTrainAfter(const UserCode &Code, const TrainingFacts &Facts,
                   const Path &At) {
  return !At.statement() || isa<SwitchCase, LabelStmt>(At.holder()) ||
         llvm::any_of(restOfBlock(At), [&](const Stmt *S) {
           return isa<SwitchCase, LabelStmt>(S) || mayTrain(Code, Facts, S);
         });
}

Fix addGuard(const UserCode &Code, const TrainingFacts &Facts,
             const facts::MissingGuard &Forward) {
  Fix Edit(Code, "add a NoGradGuard");
  const Path Own(Code, Forward.Site->getExprLoc());
  const auto KeepsGraph = [&](const Stmt *S) {
    return reaches(Code, S, Facts.Autograd.KeptAttached);
  };
  if (!Own.statement() || Forward.IsUnseen ||
      mayTrain(Code, Facts, Own.statement()) || KeepsGraph(Own.statement()))
    return Edit;
  const Fix::Lines Guard{"torch::NoGradGuard " +
                         Edit.unusedName(Own.function(), "no_grad") + ";"};
  if (!mayTrainAfter(Code, Facts, Own) &&
      llvm::none_of(restOfBlock(Own), KeepsGraph))
    return Edit.addBefore(Own, Guard);
  return isa<DeclStmt>(Own.statement()) ? Edit : Edit.enclose(Own, Guard);
}

} // namespace clang::nntidy::checks
