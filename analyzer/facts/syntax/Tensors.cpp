#include "facts/syntax/Tensors.h"

#include "api/Autograd.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

/// Whether an assignment to \p Target at \p Site would be seen by anyone, and
/// would not put another tensor in the place of one that is trained.
static bool isWorthAssigning(const FunctionDecl *Function, const Expr *Target,
                             const Expr *Site) {
  const Expr *Root = Target;
  for (const auto *Access = dyn_cast<MemberExpr>(Root); Access;
       Access = dyn_cast<MemberExpr>(Root))
    Root = api::unwrap(Access->getBase());
  const ValueDecl *Variable = declarationIn(Root);
  bool IsSeen =
      isa<CXXThisExpr>(Root) || (isa_and_nonnull<ParmVarDecl>(Variable) &&
                                 Variable->getType()->isLValueReferenceType());
  bool IsTrained = false;
  const auto Is = [](const Stmt *S, api::Operation How) {
    return anyCall(
        S, [&](const api::Call &C) { return api::operationOf(C) == How; });
  };
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *For = dyn_cast<CXXForRangeStmt>(S);
        For && For->getLoopVariable() == Variable) {
      IsSeen |= Variable->getType()->isReferenceType() &&
                For->getRangeInit()->isLValue();
      IsTrained |= Is(For->getRangeInit(), api::Operation::ListParameters);
    }
    IsSeen |= isa<DeclRefExpr>(S) && declarationIn(cast<Expr>(S)) == Variable &&
              Site->getEndLoc() < S->getBeginLoc();
    if (const std::optional<api::Call> C = api::asCall(S);
        C && declarationIn(C->subject()) == declarationIn(Target))
      IsTrained |= llvm::is_contained(
          {api::Operation::Gradient, api::Operation::RequireGradients},
          api::operationOf(*C));
  });
  const auto *Local = dyn_cast_or_null<VarDecl>(Variable);
  return IsSeen && !IsTrained &&
         !(Local && Is(Local->getInit(), api::Operation::RequireGradients));
}

/// A tensor that moves to a device must meet only tensors that are there. That
/// is known of a model's input, which would fail otherwise.
static bool goesIntoModel(const FunctionDecl *Function, const Expr *Target) {
  return anyCall(Function->getBody(), [&](const api::Call &C) {
    bool Named = false;
    if (api::runsModule(C) && Target->getEndLoc() < C.Site->getBeginLoc())
      forEachStatement(C.Site, [&](const Stmt *S) {
        Named |= declarationIn(dyn_cast<Expr>(S)) == declarationIn(Target);
      });
    return Named;
  });
}

/// The code that follows may do the work itself, so the assignment is offered
/// only where doing it twice changes nothing.
static const Expr *assignableStartOf(const FunctionDecl *Function,
                                     const api::Call &C) {
  const Expr *E = C.Site;
  bool LeavesHost = false;
  while (const std::optional<api::Call> Inner = api::asCall(api::unwrap(E))) {
    if (!api::isOutOfPlace(*Inner) || !api::isIdempotent(*Inner) ||
        api::endsGraph(*Inner))
      return nullptr;
    LeavesHost |= api::operationOf(*Inner) == api::Operation::Transfer &&
                  api::movesToDevice(*Inner) && !api::movesToHost(*Inner);
    E = Inner->subject();
  }
  E = api::unwrap(E);
  const ValueDecl *Name = declarationIn(E);
  return Name && E->isLValue() && !E->getType().isConstQualified() &&
                 api::kindOf(E->getType()) == api::TypeKind::Tensor &&
                 isWorthAssigning(Function, E, C.Site) &&
                 (!LeavesHost || goesIntoModel(Function, E)) &&
                 // A member may be registered, and then must not be assigned.
                 !(isa<FieldDecl>(Name) &&
                   api::isModule(cast<CXXRecordDecl>(Name->getDeclContext())))
             ? E
             : nullptr;
}

/// Options may ask for the operation in place.
static bool mayBeInPlace(const api::Call &C) {
  return llvm::any_of(C.Arguments, [](const Expr *Argument) {
    return api::kindOf(Argument->getType()) == api::TypeKind::Options &&
           !Argument->isDefaultArgument();
  });
}

std::vector<DiscardedResult> findDiscardedResults(const UserCode &Code) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const api::LibraryFiles Library(Sources);
  std::vector<DiscardedResult> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    // The last statement of `({ ... })` is its value, and a statement that is
    // alone in a `try` is there to see whether it throws.
    llvm::SmallPtrSet<const Stmt *, 4> Wanted;
    forEachStatement(Function, [&](const Stmt *Holder) {
      if (const auto *Value = dyn_cast<StmtExpr>(Holder))
        Wanted.insert(Value->getSubStmt()->body_back());
      if (const auto *Try = dyn_cast<CXXTryStmt>(Holder);
          Try && Try->getTryBlock()->size() == 1)
        Wanted.insert(Try->getTryBlock()->body_back());
      if (isa<Expr>(Holder))
        return;
      for (const Stmt *S : Holder->children()) {
        const auto *E = dyn_cast_or_null<Expr>(S);
        if (!E || !isStatementOf(Holder, S) || Wanted.contains(S) ||
            E->getType().isNull() || E->getType()->isVoidType() ||
            (E->getBeginLoc().isMacroID() &&
             Library.contains(Sources.getSpellingLoc(Holder->getBeginLoc()))))
          continue;
        if (const std::optional<api::Call> C = api::asCall(api::unwrap(E));
            C && api::isOutOfPlace(*C) && !mayBeInPlace(*C))
          Found.push_back({*C, assignableStartOf(Function, *C)});
      }
    });
  }
  return Found;
}

/// Whether \p Options is spelled out here, and names no dtype.
static bool lacksDtype(const UserCode &Code, const Expr *Options) {
  bool Lacks = true;
  forEachStatement(Options, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    if (!E || E->getType().isNull())
      return;
    const std::optional<api::Call> C = api::asCall(E);
    Lacks &= !api::isDtype(E->getType()) &&
             !(C && (C->Name == "dtype" || C->Name == "options" ||
                     !Code.isKnownLibrary(C->Callee))) &&
             !(declarationIn(E) && api::classOf(E->getType()) &&
               !api::isDevice(E->getType()));
  });
  return Lacks;
}

std::vector<UntypedBlob> findUntypedBlobs(const UserCode &Code) {
  std::vector<UntypedBlob> Found;
  bool DefaultChanges = false;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *S) {
      const std::optional<api::Call> C = api::asCall(S);
      DefaultChanges |= C && api::setsDefaultDtype(*C);
      const std::optional<api::Blob> Borrow =
          C ? api::asBlob(*C) : std::nullopt;
      const QualType Element =
          Borrow ? api::elementBehind(Borrow->Data) : QualType();
      if (Element.isNull())
        return;
      if (api::isIndirect(Element))
        Found.push_back({C->Site, *Borrow, Element, ""});
      else if (const StringRef Dtype = api::dtypeFor(Element, Code.context());
               !Dtype.empty() && lacksDtype(Code, Borrow->Options))
        Found.push_back({C->Site, *Borrow, Element, Dtype});
    });
  std::erase_if(Found, [&](const UntypedBlob &Each) {
    return DefaultChanges && !Each.Dtype.empty();
  });
  return Found;
}

std::vector<const VarDecl *> findUnusedTensors(const UserCode &Code) {
  std::vector<const VarDecl *> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    // A view, or a conversion that does not copy, may keep memory alive.
    const bool TakesPointers = anyCall(Function->getBody(), api::takesAddress);
    forEachStatement(Function, [&](const Stmt *S) {
      const auto *Declarations = dyn_cast<DeclStmt>(S);
      if (!Declarations || Code.hasHoles(Function) ||
          S->getBeginLoc().isMacroID())
        return;
      for (const Decl *Each : Declarations->decls()) {
        const auto *Variable = dyn_cast<VarDecl>(Each);
        if (!Variable || !Variable->hasInit() || Variable->isReferenced() ||
            Variable->hasAttr<UnusedAttr>() || Variable->isCXXForRangeDecl() ||
            Variable->getName() == "_" || Function->isTemplateInstantiation())
          continue;
        if (const std::optional<api::Call> C =
                api::asCall(withoutCopies(Variable->getInit()));
            C && api::isOutOfPlace(*C) && !mayBeInPlace(*C) &&
            (!TakesPointers || api::makesNewMemory(*C)) &&
            !Code.conditionals().within(Function->getSourceRange()))
          Found.push_back(Variable);
      }
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
