// The runtime's parts for mixed precision.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// A method of `nntidy::GradScaler`. `Unscale` and `Step` act on an optimizer,
/// so a `Call` has that as its receiver, and the scaler as its argument.
enum class ScalerCall { None, Scale, Unscale, Step, ReadScale };
ScalerCall scalerCallOf(const Call &C);

/// The optimizer's own `step()`, which a `ScalerCall::Step` calls virtually.
const CXXMethodDecl *stepBehind(const Call &C);

/// Whether \p Member is the `enabled` of a scaler's options, and its position
/// among the members of \p Options, if those are such options.
bool isScalerSwitch(const ValueDecl *Member);
std::optional<size_t> scalerSwitchOf(QualType Options);

/// Whether an `Autocast` lies in \p Type: as a base or a member, or in a
/// pointer or an `optional`.
bool holdsAutocast(QualType Type);

/// Whether \p S may set the `autocast` of the options of `fit`: it names that
/// member, or is a list that gives it a value.
bool namesAutocastOption(const Stmt *S);

} // namespace clang::nntidy::api
