#include "facts/syntax/Dropouts.h"

#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

static bool asksMode(const api::Call &C) {
  return api::operationOf(C) == api::Operation::QueryMode;
}

namespace {

class Finder {
public:
  Finder(const UserCode &Code, const CXXMethodDecl *Method)
      : Code(Code), Method(Method) {}

  std::optional<BlindDropout> read(const Stmt *S) const;

  /// Whether a test that may depend on the mode decides if \p Site runs.
  bool isUnderMode(SourceLocation Site) const;

private:
  bool mayFollowMode(const Stmt *Test) const;
  bool readsMode(const Expr *Rate) const;
  bool isFixedRate(const Expr *Rate) const;
  std::optional<BlindDropout> readOptions(BlindDropout Found) const;

  const UserCode &Code;
  const CXXMethodDecl *Method;
};

} // namespace

/// A flag that the caller passes, or that the class changes after it is built,
/// is a mode of the class's own.
bool Finder::mayFollowMode(const Stmt *Test) const {
  bool Found = false;
  forEachStatement(Test, [&](const Stmt *S) {
    if (const std::optional<api::Call> C = api::asCall(S))
      Found |= asksMode(*C) || C->Name == "is_enabled" ||
               (C->Site->getType()->isBooleanType() &&
                !Code.isKnownLibrary(C->Callee));
    const auto *E = dyn_cast<Expr>(S);
    const ValueDecl *Name = E ? declarationIn(E) : nullptr;
    if (!Name ||
        !Name->getType().getNonReferenceType()->isIntegralOrEnumerationType())
      return;
    if (const Expr *Value = Code.changes().onlyValueOf(E);
        Value && Value->getEndLoc() < E->getBeginLoc())
      Found |= mayFollowMode(Value);
    else if (isa<VarDecl>(Name))
      Found |= !Name->getType().isConstQualified() || isa<ParmVarDecl>(Name);
    else if (isa<FieldDecl>(Name))
      Found |=
          llvm::any_of(Method->getParent()->methods(), api::overridesMode) ||
          llvm::any_of(Code.functions(), [&](const FunctionDecl *Other) {
            bool Assigns = false;
            forEachStatement(Other->getBody(), [&](const Stmt *Each) {
              const auto *Write = dyn_cast<BinaryOperator>(Each);
              Assigns |= Write && Write->isAssignmentOp() &&
                         declarationIn(Write->getLHS()) == Name;
            });
            return Assigns && !isa<CXXConstructorDecl>(Other);
          });
  });
  return Found;
}

bool Finder::isUnderMode(SourceLocation Site) const {
  const Path Way(Code, Site);
  for (const auto &[Node, Inner] :
       llvm::zip(Way.nodes(), Way.nodes().drop_front())) {
    if (const auto *If = dyn_cast<IfStmt>(Node);
        If && mayFollowMode(If->getCond()))
      return true;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Node);
        Choice && mayFollowMode(Choice->getCond()))
      return true;
    if (!isa<CompoundStmt>(Node))
      continue;
    // An earlier statement may leave the function, or set the rate to zero.
    for (const Stmt *Before : Node->children()) {
      if (Before == Inner)
        break;
      if (const auto *If = dyn_cast<IfStmt>(Before);
          If && mayFollowMode(If->getCond())) {
        bool Decides = false;
        forEachStatement(If, [&](const Stmt *S) {
          Decides |= isa<ReturnStmt, ContinueStmt, BinaryOperator>(S) &&
                     (!isa<BinaryOperator>(S) ||
                      cast<BinaryOperator>(S)->isAssignmentOp());
        });
        if (Decides)
          return true;
      }
    }
  }
  return false;
}

/// Whether \p Rate asks for the mode, itself or through a local variable.
bool Finder::readsMode(const Expr *Rate) const {
  bool Found = anyCall(Rate, asksMode);
  forEachStatement(Rate, [&](const Stmt *S) {
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(declarationIn(dyn_cast<Expr>(S)));
    Found |= Variable && Variable->getType()->isArithmeticType() &&
             anyCall(Variable->getInit(), asksMode);
  });
  return Found;
}

/// A constant, or a member of a class that has no mode of its own.
bool Finder::isFixedRate(const Expr *Rate) const {
  if (const Expr *Value = Code.changes().onlyValueOf(api::unwrap(Rate)))
    Rate = Value;
  const auto *Field = dyn_cast_or_null<FieldDecl>(declarationIn(Rate));
  if (!Field)
    return api::constantNumber(Rate, Code.context()).value_or(0) > 0;
  return llvm::none_of(Code.functions(), [&](const FunctionDecl *Function) {
    return !isa<CXXConstructorDecl>(Function) &&
           Code.changes().own(Function).Reassigned.contains(Field);
  });
}

std::optional<BlindDropout> Finder::readOptions(BlindDropout Found) const {
  if (!Found.Function)
    return std::nullopt;
  const api::Dropout Called = *Found.Function;
  const Expr *Options = Called.Options;
  bool Known = true;
  if (const ValueDecl *Name = declarationIn(Options)) {
    Options = Code.changes().onlyValueOf(Options);
    // The flag may be set in a statement of its own.
    Known = Options && !anyCall(Method->getBody(), [&](const api::Call &C) {
              return !C.Arguments.empty() && declarationIn(C.Receiver) == Name;
            });
  }
  forEachStatement(Options, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    if (E && declarationIn(E) &&
        api::kindOf(E->getType()) == api::TypeKind::Options)
      Known = false;
    if (const std::optional<api::Call> C = api::asCall(S)) {
      Known &= Code.isKnownLibrary(C->Callee) ||
               api::kindOf(C->Site->getType()) != api::TypeKind::Options;
      if (C->Name == "training" && C->Arguments.size() == 1)
        Found.Flag = C->Arguments.front();
    }
  });
  if (!Known || mayFollowMode(Found.Flag) || readsMode(Options) ||
      (!Found.Flag && Called.OptionsClass.empty()))
    return std::nullopt;
  return Found;
}

std::optional<BlindDropout> Finder::read(const Stmt *S) const {
  const std::optional<api::Call> C = api::asCall(S);
  if (!C)
    return std::nullopt;
  if (api::runsModule(*C) && C->Receiver) {
    const Expr *Layer = api::unwrap(C->Receiver);
    if (const std::optional<api::Call> Arrow = api::asCall(Layer);
        Arrow && Arrow->Operator == OO_Arrow)
      Layer = api::unwrap(Arrow->Receiver);
    if (const Expr *Value = Code.changes().onlyValueOf(Layer))
      Layer = api::unwrap(Value);
    const auto *Made = dyn_cast<CXXConstructExpr>(Layer);
    if (!Made || Made->getConstructor()->isCopyOrMoveConstructor() ||
        !api::isDropoutLayer(api::classOf(api::pointee(Made->getType()))) ||
        anyCall(Method->getBody(), [&](const api::Call &Other) {
          return api::modeSetBy(Other, Code.context()).has_value();
        }))
      return std::nullopt;
    return BlindDropout{C->Site};
  }
  const std::optional<api::Dropout> Drops = api::asDropout(*C);
  // A method that calls `eval()` and then drops out wants the noise.
  if (!Drops || anyCall(Method->getBody(), [&](const api::Call &Other) {
        return api::modeSetBy(Other, Code.context()) == api::Mode::Eval &&
               (!Other.Receiver ||
                isa<CXXThisExpr>(api::unwrap(Other.Receiver)));
      }))
    return std::nullopt;
  std::optional<BlindDropout> Found =
      BlindDropout{C->Site, Drops->Training, Drops};
  if (Drops->Rate) {
    if (Drops->Rate->isDefaultArgument() ||
        api::constantNumber(Drops->Rate, Code.context()) == 0.0 ||
        !isFixedRate(Drops->Rate))
      return std::nullopt;
  } else if (!Drops->Training)
    Found = readOptions(*Found);
  else if (readsMode(C->Arguments[1]))
    return std::nullopt;
  if (Found && Found->Flag &&
      api::constantInteger(Found->Flag, Code.context()) != 1)
    return std::nullopt;
  return Found;
}

/// Whether every visible call of a helper is under a test of the mode.
static bool isCalledUnderMode(const UserCode &Code,
                              const CXXMethodDecl *Helper) {
  return !api::isForward(Helper) && Code.hasCaller(Helper) &&
         llvm::none_of(Code.functions(), [&](const FunctionDecl *Caller) {
           return anyCall(Caller->getBody(), [&](const api::Call &C) {
             const auto *Method = dyn_cast<CXXMethodDecl>(Caller);
             return C.Callee && keyOf(C.Callee) == keyOf(Helper) &&
                    !(Method &&
                      Finder(Code, Method).isUnderMode(C.Site->getExprLoc()));
           });
         });
}

std::vector<BlindDropout> findBlindDropouts(const UserCode &Code) {
  std::vector<BlindDropout> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (!Method || !Method->isInstance() || isa<CXXConstructorDecl>(Method) ||
        !api::isModule(Method->getParent()) || Code.hasHoles(Method) ||
        Code.isCalledFromHole(Method))
      continue;
    const Finder Reader(Code, Method);
    forEachStatement(Method, [&](const Stmt *S) {
      if (const std::optional<BlindDropout> Blind = Reader.read(S);
          Blind && !Reader.isUnderMode(Blind->Site->getExprLoc()) &&
          !isCalledUnderMode(Code, Method))
        Found.emplace_back(*Blind).InTemplate =
            Method->isTemplated() || Method->isTemplateInstantiation();
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
