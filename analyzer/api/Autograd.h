// Guards, modes and forwards.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// Whether operations record a graph.
enum class GradMode { On, Off, Unknown };

/// `NoGradGuard`, `InferenceMode`, `AutoGradMode` or `nntidy::EvalGuard`.
bool isGuard(QualType Type);

/// Whether a guard lies in \p Type: in a pointer, an `optional` or a member.
bool holdsGuard(QualType Type);

/// What a guard turns gradients to, given its constructor's flag if that is
/// known, or going by the constants in its \p Initializer.
GradMode modeOfGuard(QualType Guard, std::optional<bool> Flag);
GradMode modeOfGuard(const Expr *Initializer, const ASTContext &Context);

/// `GradMode::set_enabled`, which outlasts any scope.
bool setsGradMode(const Call &C);

/// Whether an `Operation::Backward` starts from its receiver, and not from its
/// first argument.
bool differentiatesReceiver(const Call &C);

/// `autograd::grad`, which differentiates and leaves no gradient behind.
bool takesGradient(const Call &C);

/// `requires_grad()`, or `GradMode::is_enabled()`.
bool asksForGraph(const Call &C);

/// Whether the result of a tensor operation never has a graph.
bool endsGraph(const Call &C);

/// Whether \p C may give integers or booleans though no dtype asks for them.
bool mayMakeIntegers(const Call &C);

/// Whether it compares values, as an accuracy does.
bool compares(const Call &C);

bool isScriptModule(const CXXRecordDecl *Class);
/// An `IValue`.
bool isScriptValue(QualType Type);

/// Whether \p C, which works in place, throws on a leaf that requires
/// gradients.
bool writesValues(const Call &C);

/// Whether \p C shows that its receiver may be no leaf.
bool expectsInnerTensor(const Call &C);

/// Whether \p C gives its subject itself back when it has nothing to do.
bool mayReturnSubject(const Call &C);

/// Whether the parts of its result after the first are indices, as in `max()`.
bool givesValuesAndIndices(const Call &C);

/// `stack` or `cat`.
bool joinsList(const Call &C);

/// Whether \p C runs a module, in any of the ways to spell that.
bool runsModule(const Call &C);

enum class Mode { Train, Eval, Unknown };

/// `train()`, `train(flag)` or `eval()`, and the mode that it gives a module.
bool setsMode(const Call &C);
Mode modeSetBy(const Call &C, std::optional<bool> Flag);
std::optional<Mode> modeSetBy(const Call &C, const ASTContext &Context);

/// A call of one of the functional dropouts that drop while training.
struct Dropout {
  /// The flag, or else the options.
  const Expr *Training = nullptr, *Options = nullptr;
  /// For attention, which has no flag.
  const Expr *Rate = nullptr;
  /// The options class, for a call that has none.
  StringRef OptionsClass = {};
};
std::optional<Dropout> asDropout(const Call &C);
bool isDropoutLayer(const CXXRecordDecl *Class);

/// A subclass of `torch::autograd::Function`.
bool isCustomFunction(const CXXRecordDecl *Class);

/// What the parts of such a function are called through.
enum class FunctionCall {
  None,
  Apply,
  Save,
  GetSaved,
  SavedData,
  MarkConstant
};
FunctionCall functionCallOf(const Call &C);

} // namespace clang::nntidy::api
