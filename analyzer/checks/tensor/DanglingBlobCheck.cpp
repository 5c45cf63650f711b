#include "api/Operations.h"
#include "api/Storage.h"
#include "checks/TorchCheck.h"
#include "facts/Walk.h"
#include "facts/syntax/Tensors.h"

namespace clang::nntidy::checks {
namespace {

class DanglingBlobCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  /// A copy would miss what is written to the memory later, and the memory what
  /// is written to the copy.
  bool isUsedLater(const facts::DanglingBlob &Blob) const {
    llvm::SmallPtrSet<const ValueDecl *, 4> Names{Blob.Storage};
    facts::forEachStatement(Blob.Site->getArg(0), [&](const Stmt *S) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(S);
          Name && isa<VarDecl>(Name->getDecl()) &&
          !Name->getType()->isArithmeticType())
        Names.insert(Name->getDecl());
    });
    const FunctionDecl *Function = pathTo(Blob.Site->getExprLoc()).function();
    bool Used = !Function || !Blob.Storage ||
                Blob.How == facts::DanglingBlob::Statement ||
                Function != Blob.Storage->getParentFunctionOrMethod();
    if (!Used)
      facts::forEachStatement(Function, [&](const Stmt *S) {
        const auto *Name = dyn_cast<DeclRefExpr>(S);
        Used |= Name && Names.contains(Name->getDecl()) &&
                Blob.Site->getEndLoc() < S->getBeginLoc();
      });
    return Used;
  }

  /// The code that follows expects the dtype that the tensor has now, unless
  /// the same chain of calls gives it one.
  bool isConverted(const CallExpr *Blob) const {
    return llvm::any_of(pathTo(Blob->getExprLoc()).nodes(), [&](const Stmt *S) {
      const std::optional<api::Call> C = api::asCall(S);
      return C && C->Receiver && S->getBeginLoc() == Blob->getBeginLoc() &&
             (C->Name == "to" || C->Name == "toType") &&
             llvm::any_of(C->Arguments, [](const Expr *Argument) {
               return api::isDtype(Argument->getType());
             });
    });
  }

  void checkLifetimes(const facts::MemoryFacts &Memory) {
    static constexpr StringRef Endings[] = {
        "the memory is freed at the end of this variable's scope",
        "this stands for a temporary, which ends with the caller's statement",
        "the memory is freed here",
        "the memory's last owner is replaced here, or ends with its scope"};
    for (const facts::DanglingBlob &S : Memory.DanglingBlobs) {
      if (!isFirstAt(S.Site->getBeginLoc()))
        continue;
      diag(S.Site->getBeginLoc(),
           "this tensor borrows %0 and outlives it; it will read freed memory")
          << (S.Storage ? "the memory of " + quoted(S.Storage) : "memory");
      note(S.End, Endings[S.How]);
      if (S.Kept)
        note(S.Kept->getExprLoc(),
             "this copies only if the dtype or the device changes");
      note(S.Use, "the tensor is used here, after that");
      // The copy of a tensor that requires gradients is no leaf.
      if (!isUsedLater(S) && !facts::anyCall(S.Site, [](const api::Call &C) {
            return api::operationOf(C) == api::Operation::RequireGradients;
          }))
        offer(fix("copy the values").chain(S.Site, "clone()"));
    }
  }

  void checkElements() {
    for (const facts::UntypedBlob &B : facts::findUntypedBlobs(code())) {
      if (!isFirstAt(B.Site->getBeginLoc()))
        continue;
      if (B.Dtype.empty()) {
        diag(B.Site->getBeginLoc(),
             "from_blob() is given elements of type %0, which only point to "
             "their numbers; it will read the pointers as values")
            << quoted(api::classOf(B.Element));
        continue;
      }
      diag(B.Site->getBeginLoc(), "from_blob() is given %0 data and no dtype; "
                                  "it will read the bytes as float")
          << B.Element;
      if (!isConverted(B.Site))
        continue;
      Fix Edit = fix("pass " + B.Dtype);
      if (const Expr *Options = B.Arguments.Options)
        Edit.insert(Options->getBeginLoc(), "torch::TensorOptions(")
            .append(Options, ").dtype(" + B.Dtype + ")");
      else
        Edit.insert(B.Site->getRParenLoc(), ", " + B.Dtype);
      offer(Edit);
    }
  }

  void checkUnit(facts::Unit &Facts) override {
    checkLifetimes(Facts.memory());
    checkElements();
    for (const facts::MisreadBlob &B : Facts.tensors().MisreadBlobs) {
      if (!isFirstAt(B.At.Site))
        continue;
      diag(B.At.Site, "from_blob() is given %0 data, and takes it for %1; it "
                      "converts nothing, so the values will be wrong")
          << api::nameOf(B.Has) << api::nameOf(B.ReadAs);
      note(B.From, "the image gets its type here");
      noteCall(B.At);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DanglingBlobCheck)

} // namespace clang::nntidy::checks
