#include "facts/syntax/Functions.h"

#include "api/Autograd.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::FunctionCall;

namespace {

struct Reader {
  void countGradients();
  void countSaved();
  void findSavedOutputs();
  void findSharedTensors();

  bool isHandedOn(const ParmVarDecl *Context) const;
  bool applies(const FunctionDecl *Function) const;
  bool changesWithInput(const api::Call &Assignment,
                        const FunctionDecl *In) const;

  const UserCode &Code;
  const CXXRecordDecl *Class;
  const FunctionDecl *Forward, *Backward;
  std::vector<FunctionFault> &Found;
};

} // namespace

/// What \p Function itself returns, and not its lambdas.
static SmallVector<const Expr *, 2> resultsOf(const FunctionDecl *Function) {
  SmallVector<const Expr *, 2> Results;
  SourceRange Lambda;
  forEachStatement(Function, [&](const Stmt *S) {
    if (Lambda.isValid() && Lambda.fullyContains(S->getSourceRange()))
      return;
    if (isa<LambdaExpr>(S))
      Lambda = S->getSourceRange();
    else if (const auto *Return = dyn_cast<ReturnStmt>(S);
             Return && Return->getRetValue())
      Results.push_back(Return->getRetValue());
  });
  return Results;
}

void Reader::countGradients() {
  // Each tensor of a `TensorList` is an input of its own, and it may have none.
  const size_t Inputs = llvm::count_if(
      llvm::drop_begin(Forward->parameters()), [](const ParmVarDecl *Each) {
        const bool IsList =
            api::kindOf(Each->getType()) == api::TypeKind::Borrowed &&
            api::canHoldState(Each->getType());
        return !IsList && !Each->hasDefaultArg() && !Each->isParameterPack();
      });
  for (const Expr *Result : resultsOf(Backward))
    if (const auto List = elementsOf(Result); List && List->size() < Inputs)
      Found.push_back({FunctionFault::FewGradients, Result->getBeginLoc(),
                       Forward->getLocation(), List->size(), Inputs});
}

/// Whatever is given the context may save tensors in it.
bool Reader::isHandedOn(const ParmVarDecl *Context) const {
  bool Found = false;
  forEachStatement(Forward, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S);
        Name && Name->getDecl() == Context) {
      const Stmt *User = Code.references().userOf(Name);
      Found |= isa_and_nonnull<Expr, DeclStmt>(User) &&
               !isa<MemberExpr, LambdaExpr>(User);
    }
  });
  return Found;
}

void Reader::countSaved() {
  size_t Saved = 0;
  SourceLocation Saving = Forward->getLocation();
  const References &Uses = Code.references();
  if (isHandedOn(Forward->getParamDecl(0)) ||
      anyCall(Forward->getBody(), [&](const api::Call &C) {
        if (api::functionCallOf(C) != FunctionCall::Save)
          return false;
        const auto List = elementsOf(C.Arguments.front());
        if (List && List->size() >= Saved) {
          Saved = List->size();
          Saving = C.Site->getExprLoc();
        }
        return !List;
      }))
    return;
  const auto Read = [&](const Expr *All) {
    const std::optional<api::Call> C = Uses.callOn(All);
    if (!C || C->Arguments.size() != 1)
      return;
    if (const int64_t Index =
            api::constantInteger(C->Arguments.front(), Code.context())
                .value_or(-1);
        std::cmp_greater_equal(Index, Saved) && C->Site->isGLValue())
      Found.push_back({FunctionFault::FewSaved, C->Site->getBeginLoc(), Saving,
                       Saved, static_cast<size_t>(Index) + 1});
  };
  anyCall(Backward->getBody(), [&](const api::Call &C) {
    if (api::functionCallOf(C) != FunctionCall::GetSaved)
      return false;
    Read(C.Site);
    // Code that asks for the length knows that it varies.
    if (const VarDecl *Variable = Uses.variableFrom(C.Site);
        Variable &&
        llvm::all_of(Uses.to(Variable), [&](const References::Reference &Each) {
          const std::optional<api::Call> Use = Uses.callOn(Each.Site);
          return Use && Use->Site->isGLValue() && Use->Arguments.size() == 1;
        }))
      for (const References::Reference &Each : Uses.to(Variable))
        Read(Each.Site);
    return false;
  });
}

/// The context belongs to the output's graph, so the two keep each other alive.
void Reader::findSavedOutputs() {
  anyCall(Forward->getBody(), [&](const api::Call &C) {
    const std::optional<api::Call> Slot =
        C.Operator == OO_Equal ? api::asCall(api::unwrap(C.Receiver))
                               : std::nullopt;
    if (!Slot || api::functionCallOf(*Slot) != FunctionCall::SavedData)
      return false;
    const Expr *Kept = withoutCopies(C.Arguments.front());
    if (const auto *Boxed = dyn_cast<CXXConstructExpr>(Kept);
        Boxed && Boxed->getNumArgs() == 1)
      Kept = withoutCopies(Boxed->getArg(0));
    const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(Kept));
    if (!Variable || !Variable->isLocalVarDecl() ||
        api::kindOf(Variable->getType()) != api::TypeKind::Tensor)
      return false;
    // Indices and masks have no graph that could hold them.
    if (anyCall(Variable->getInit(), api::endsGraph))
      return false;
    SourceLocation Returned;
    for (const References::Reference &Each : Code.references().to(Variable)) {
      if (Each.Site->getBeginLoc() < C.Site->getEndLoc() || Each.Site == Kept)
        continue;

      const Stmt *User = Code.references().userOf(Each.Site);
      if (Code.references().callOn(Each.Site).value_or(api::Call()).Operator ==
          OO_Equal)
        return false;
      const Stmt *Statement = Path(Code, Each.Site->getExprLoc()).statement();
      if (const auto *Return = dyn_cast_or_null<ReturnStmt>(Statement);
          Return &&
          (User == Return ||
           llvm::any_of(
               elementsOf(Return->getRetValue()).value_or(ArrayRef<Expr *>()),
               [&](const Expr *Part) {
                 return withoutCopies(Part) == Each.Site;
               })))
        Returned = Return->getBeginLoc();
    }
    if (Returned.isValid() &&
        !anyCall(Forward->getBody(), [](const api::Call &Other) {
          return api::functionCallOf(Other) == FunctionCall::MarkConstant;
        }))
      Found.push_back({FunctionFault::SavedOutput, Kept->getBeginLoc(),
                       Returned, 0, 0, Variable});
    return false;
  });
}

bool Reader::applies(const FunctionDecl *Function) const {
  return anyCall(Function->getBody(), [&](const api::Call &C) {
    return api::functionCallOf(C) == FunctionCall::Apply &&
           api::isSameOrSubclass(Class, C.calleeClass());
  });
}

/// A table that is built on first use, or only moved, is the same each time.
bool Reader::changesWithInput(const api::Call &Assignment,
                              const FunctionDecl *In) const {
  bool HasInput = false;
  forEachStatement(Assignment.Arguments.front(), [&](const Stmt *S) {
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(declarationIn(dyn_cast<Expr>(S)));
    const std::optional<api::Call> Use =
        Variable ? Code.references().callOn(cast<Expr>(S)) : std::nullopt;
    HasInput |=
        isa<DeclRefExpr>(S) && Variable && Variable->hasLocalStorage() &&
        api::kindOf(Variable->getType()) == api::TypeKind::Tensor &&
        (!Use || api::kindOf(Use->Site->getType()) == api::TypeKind::Tensor);
  });
  return HasInput &&
         Path(Code, Assignment.Site->getBeginLoc()).holder() == In->getBody();
}

void Reader::findSharedTensors() {
  const References &Uses = Code.references();
  const auto AssignmentTo = [&](const Expr *Name) {
    const std::optional<api::Call> C = Uses.callOn(Name);
    return C && C->Operator == OO_Equal ? C : std::nullopt;
  };
  llvm::SmallPtrSet<const ValueDecl *, 4> Seen;
  forEachStatement(Backward, [&](const Stmt *S) {
    const ValueDecl *Name = isa<DeclRefExpr, MemberExpr>(S)
                                ? declarationIn(cast<Expr>(S))
                                : nullptr;
    const auto *Variable = dyn_cast_or_null<VarDecl>(Name);
    if (!Name || api::kindOf(Name->getType()) != api::TypeKind::Tensor ||
        (Variable && Variable->hasLocalStorage()) ||
        !Seen.insert(Name).second || AssignmentTo(cast<Expr>(S)))
      return;
    for (const References::Reference &Each : Uses.to(Name)) {
      const std::optional<api::Call> Write = AssignmentTo(Each.Site);
      if (!Write || (Each.In != Forward && !applies(Each.In)) ||
          !changesWithInput(*Write, Each.In))
        continue;
      // A member of an object that each call makes anew is that call's own.
      if (const auto *Access = dyn_cast<MemberExpr>(Each.Site);
          Access && !Variable &&
          !isa<CXXThisExpr>(api::unwrap(Access->getBase())) &&
          !isa_and_nonnull<ParmVarDecl>(declarationIn(Access->getBase())))
        continue;
      Found.push_back({FunctionFault::SharedTensor, cast<Expr>(S)->getExprLoc(),
                       Each.Site->getExprLoc(), 0, 0, Name});
      return;
    }
  });
}

/// Null unless the class has just one, whose body is visible.
static const FunctionDecl *
methodNamed(const UserCode &Code, const CXXRecordDecl *Class, StringRef Name) {
  SmallVector<const FunctionDecl *, 1> All;
  for (const CXXMethodDecl *Method : Class->methods())
    if (api::nameOf(Method) == Name && !Method->param_empty())
      All.push_back(Method);
  return All.size() == 1 ? Code.definitionOf(All.front()) : nullptr;
}

std::vector<FunctionFault> findFunctionFaults(const UserCode &Code) {
  std::vector<FunctionFault> Found;
  for (const CXXRecordDecl *Class : Code.classes()) {
    if (!api::isCustomFunction(Class))
      continue;
    Reader Both{Code, Class, methodNamed(Code, Class, "forward"),
                methodNamed(Code, Class, "backward"), Found};
    if (!Both.Forward || !Both.Backward)
      continue;
    Both.countGradients();
    Both.findSharedTensors();
    if (Code.hasHoles(Both.Forward))
      continue;
    Both.countSaved();
    Both.findSavedOutputs();
  }
  return Found;
}

} // namespace clang::nntidy::facts
