#include "facts/syntax/Tensors.h"

#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

static const Expr *assignableStartOf(const api::Call &C) {
  const Expr *E = C.subject();
  while (const std::optional<api::Call> Inner = api::asCall(api::unwrap(E))) {
    if (!api::isOutOfPlace(*Inner) || Inner->Operator == OO_Subscript)
      return nullptr;
    E = Inner->subject();
  }
  E = api::unwrap(E);
  const ValueDecl *Name = declarationIn(E);
  return Name && E->isLValue() && !E->getType().isConstQualified() &&
                 api::kindOf(E->getType()) == api::TypeKind::Tensor &&
                 !E->refersToBitField() &&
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
          Found.push_back({*C, assignableStartOf(*C)});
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
      if (!Borrow || !lacksDtype(Code, Borrow->Options))
        return;
      // A cast to another type of element says what the memory holds.
      const Expr *Data = Borrow->Data->IgnoreParens();
      while (Data->getType()->isVoidPointerType() && isa<CastExpr>(Data))
        Data = cast<CastExpr>(Data)->getSubExpr()->IgnoreParens();
      if (!Data->getType()->isPointerType())
        return;
      const QualType Element(
          Data->getType()->getPointeeType()->getBaseElementTypeUnsafe(), 0);
      if (const StringRef Dtype = api::dtypeFor(Element, Code.context());
          !Dtype.empty())
        Found.push_back({C->Site, *Borrow, Element, Dtype});
    });
  return DefaultChanges ? std::vector<UntypedBlob>() : Found;
}

} // namespace clang::nntidy::facts
