#include "facts/training/Analysis.h"

#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/training/Tracer.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

Analysis::Analysis(const Program &All) : All(All), Holds(All) {

  for (const VarDecl *Global : All.code().globals())
    if (api::holdsGuard(Global->getType()))
      Initial = api::GradMode::Unknown;
  for (const Trace &In : All.traces())
    for (const ObjectId Id : In.Memory.objects())
      if (In[Id].Origin == Birth::Existing && In[Id].Source &&
          !In[Id].Children.empty())
        Changed.insert(keyOf(In[Id].Source));
}

ForwardSummary Analysis::trace(const FunctionDecl *Definition) {
  // Deeper models are traced from their own start, later.
  constexpr unsigned MaxDepth = 16;
  if (Depth == MaxDepth) {
    All.code().noteLimit(Definition,
                         "its callers nest models past the limit of " +
                             Twine(MaxDepth) + " levels");
    return ForwardSummary::unseen();
  }
  if (const auto [Known, IsNew] = Summaries.try_emplace(Definition); !IsNew)
    return Known->second;
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Run Result;
  const ForwardSummary Summary = Tracer(*this, Result).trace(Definition);
  Entered.insert(Result.Entered.begin(), Result.Entered.end());
  return Summaries[Definition] = Summary;
}

static bool touchesLibTorch(const FunctionDecl *Function) {
  bool Found = false;
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *E = dyn_cast<Expr>(S); E && !Found)
      Found = llvm::is_contained({api::TypeKind::Tensor, api::TypeKind::Module,
                                  api::TypeKind::Optimizer},
                                 api::kindOf(api::pointee(E->getType()))) ||
              api::isGuard(E->getType());
  });
  return Found;
}

void Analysis::traceAll() {
  const UserCode &Code = All.code();
  // A function is judged as a part of its callers, which may hold the guard.
  // Those tend to come later in a file.
  for (const bool Called : {false, true})
    for (const FunctionDecl *Function : llvm::reverse(Code.functions()))
      if ((Code.hasCaller(Function) || isa<CXXConstructorDecl>(Function)) ==
              Called &&
          !Entered.contains(keyOf(Function)) &&
          (!Called || touchesLibTorch(Function)))
        trace(Function);
  // A guard at a pass that any caller differentiates would break that caller.
  llvm::erase_if(Facts.WithoutGuard, [&](const WrongPass &Each) {
    return Facts.Differentiated.contains(
        Code.context().getSourceManager().getExpansionLoc(
            Each.Site->getExprLoc()));
  });
  llvm::erase_if(Facts.RetainedGraphs, [&](const Slip &Each) {
    return Needed.contains(Each.Site->getExprLoc());
  });
}

SmallVector<std::pair<const Trace *, ObjectId>, 1>
Analysis::builtInto(const ValueDecl *Field) const {
  SmallVector<std::pair<const Trace *, ObjectId>, 1> Found;
  if (!isa_and_nonnull<FieldDecl>(Field) || Changed.contains(keyOf(Field)))
    return Found;
  const auto *Class = cast<CXXRecordDecl>(Field->getDeclContext());
  if (All.hasUnseenConstructor(Class))
    return Found;
  for (const Trace *In : All.constructionsOf(Class)) {
    const std::optional<CellId> Id = In->memberOfSelf(Field);
    Ids Held = Id ? In->Memory.load(*Id) : Ids();
    llvm::erase_if(Held, [&](ObjectId Each) {
      return (*In)[Each].Origin == Birth::Empty;
    });
    if (Held.size() != 1 || (*In)[Held.front()].Escaped)
      return {};
    Found.emplace_back(In, Held.front());
  }
  return Found;
}

bool Analysis::managesOwnMode(const CXXRecordDecl *Class) const {
  const UserCode &Code = All.code();
  return api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    return Code.isUsers(Each) && Each->hasDefinition() &&
           (llvm::any_of(All.constructionsOf(Each),
                         [](const Trace *In) { return In->SetsMode; }) ||
            llvm::any_of(Each->methods(), api::overridesMode));
  });
}

TrainingFacts analyseTraining(const Program &All) {
  Analysis Whole(All);
  Whole.traceAll();
  return std::move(Whole.facts());
}

} // namespace clang::nntidy::facts
