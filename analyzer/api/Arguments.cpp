#include "api/Arguments.h"

#include "api/Types.h"
#include "api/tensors/Uses.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::api {

/// Without the underscore of a form in place, and with a name for an operator.
static StringRef operationIn(const Call &C) {
  return isLibTorchs(C) ? tensorOperationOf(C.Callee).Name : "";
}

/// The arguments after the tensor, which a function takes first.
static ArrayRef<const Expr *> settingsOf(const Call &C) {
  return ArrayRef(C.Arguments).drop_front(!C.Receiver && !C.Arguments.empty());
}

const Expr *orderOfNorm(const Call &C) {
  return operationIn(C) == "norm" && settingsOf(C).size() == 1
             ? settingsOf(C).front()
             : nullptr;
}

bool ignoresValues(const Call &C) {
  return operationIn(C).ends_with("_like") && !C.Receiver &&
         !C.Arguments.empty();
}

/// \p E without the `Scalar` or the optional that is made from it.
static const Expr *unboxed(const Expr *E) {
  const auto *Box = dyn_cast<CXXConstructExpr>(unwrap(E));
  return Box && Box->getNumArgs() == 1 ? unboxed(Box->getArg(0)) : unwrap(E);
}

const Expr *numberIn(const Call &C) {
  if (llvm::is_contained({"add", "sub", "mul", "div"}, operationIn(C)) &&
      C.Site->isPRValue())
    for (const Expr *Argument : C.Arguments)
      if (!Argument->isDefaultArgument() &&
          unboxed(Argument)->getType()->isArithmeticType())
        return unboxed(Argument);
  return nullptr;
}

bool isSmallestPositive(const Expr *Number, const ASTContext &Context) {
  Number = unboxed(Number);
  if (const std::optional<Call> C = asCall(Number))
    return C->Name == "min" && nameOf(C->calleeClass()) == "numeric_limits" &&
           C->Site->getType()->isFloatingType();
  llvm::APFloat Value(0.0);
  return !Number->isValueDependent() && Number->getType()->isFloatingType() &&
         Number->EvaluateAsFloat(Value, Context) &&
         Value.isSmallestNormalized() && !Value.isNegative();
}

const Expr *fillOf(const Call &C) {
  return operationIn(C) == "masked_fill" ? unboxed(C.Arguments.back())
                                         : nullptr;
}

const Expr *lowerBoundOf(const Call &C) {
  return llvm::is_contained({"clamp", "clamp_min", "clip"}, operationIn(C))
             ? unboxed(settingsOf(C).front())
             : nullptr;
}

bool givesLogProbabilities(const Call &C) {
  const StringRef Name = operationIn(C);
  if (Name != "sub" && Name != "log")
    return Name == "log_softmax" || Name == "log_sigmoid" ||
           Name == "logsigmoid";
  const std::optional<Call> Inner =
      asCall(unwrap(Name == "log" ? C.subject() : C.Arguments.back()));
  return Inner && (Name == "log" ? llvm::is_contained({"softmax", "sigmoid"},
                                                      operationIn(*Inner))
                                 : operationIn(*Inner) == "logsumexp");
}

bool takesScores(const Call &C) {
  return llvm::is_contained(
      {"softmax", "log_softmax", "logsumexp", "argmax", "max", "amax", "topk"},
      operationIn(C));
}

const Expr *permutationOf(const Call &C) {
  return operationIn(C) == "permute" ? C.Arguments.back() : nullptr;
}

} // namespace clang::nntidy::api
