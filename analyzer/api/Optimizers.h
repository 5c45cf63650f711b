// Optimizers, their groups and their options.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// `clip_grad_norm_` or `clip_grad_value_`.
bool clipsGradients(const Call &C);

/// The kernel with which a scaler of mixed precision divides its factor out of
/// the gradients.
bool unscalesGradients(const Call &C);

/// Whether a call on a scheduler only reads it.
bool readsSchedule(const Call &C);

/// Whether an optimizer of \p Class carries something from step to step, which
/// one step alone cannot do without. SGD does so only with momentum.
bool keepsState(const CXXRecordDecl *Class, bool HasMomentum);

/// The calls that lead to an optimizer's options.
enum class OptionsAccess { None, Groups, GroupOptions, Defaults, Clone };
OptionsAccess optionsAccessOf(const Call &C);

/// An optimizer's `param_groups()`, or a group's `params()`.
bool exposesGroups(const Call &C);

/// `AdamOptions` and its kin, or their base.
bool isOptimizerOptions(QualType Type);
bool isParameterGroup(QualType Type);

/// The option that \p C sets, such as "lr"; empty if it sets none.
StringRef optionSetBy(const Call &C);

/// The value that \p Option has in a new \p Options, if that is a number.
std::optional<double> defaultOf(const CXXRecordDecl *Options, StringRef Option);

/// Whether this LibTorch takes an option of a group that has its default value
/// to be unset, and gives it the optimizer's.
bool mergesGroupOptions(const CXXRecordDecl *Options);

std::optional<double> constantNumber(const Expr *E, const ASTContext &Context);

} // namespace clang::nntidy::api
