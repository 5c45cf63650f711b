#include "api/Threads.h"

#include "api/Library.h"
#include "api/Types.h"

namespace clang::nntidy::api {

static StringRef standardName(const NamedDecl *D) {
  return D && D->getIdentifier() && inStandardNamespace(D) ? D->getName() : "";
}

bool isThread(QualType Type) {
  return llvm::is_contained({"thread", "jthread"}, standardName(classOf(Type)));
}

bool joinsItself(QualType Type) {
  return standardName(classOf(Type)) != "thread";
}

std::optional<size_t> threadFunctionOf(const Call &C) {
  if (standardName(C.Callee) != "async" || C.Arguments.empty())
    return std::nullopt;
  if (!C.Arguments.front()->getType()->isEnumeralType())
    return 0;
  const auto *Policy = dyn_cast<DeclRefExpr>(unwrap(C.Arguments.front()));
  return Policy && standardName(Policy->getDecl()) == "deferred"
             ? std::nullopt
             : std::optional<size_t>(1);
}

bool awaitsThread(const Call &C) {
  return C.Name == "join" ? isThread(typeOf(C.calleeClass()))
                          : standardName(C.calleeClass()).ends_with("future");
}

/// `&std::thread::join`, as it is given to `mem_fn`.
static bool namesJoin(const Expr *Argument) {
  const auto *Address = dyn_cast<UnaryOperator>(unwrap(Argument));
  const auto *Name =
      Address ? dyn_cast<DeclRefExpr>(Address->getSubExpr()) : nullptr;
  return Name && standardName(Name->getDecl()) == "join";
}

bool mayAwaitThread(const Call &C) {
  return awaitsThread(C) || llvm::any_of(C.Arguments, namesJoin) ||
         llvm::any_of(std::array{"atomic", "barrier", "condition_variable",
                                 "latch", "semaphore"},
                      [&](StringRef Part) {
                        return standardName(C.calleeClass()).contains(Part);
                      });
}

bool forwardsValues(const Call &C) {
  return llvm::is_contained({"set_value", "apply", "invoke"}, C.Name) &&
         inStandardNamespace(C.Callee);
}

bool callsOnce(const Call &C) { return standardName(C.Callee) == "call_once"; }

} // namespace clang::nntidy::api
