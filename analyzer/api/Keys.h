// The calls with which a constructor spells its keys, and asks whether a member
// has a value.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// Whether \p C gives its operands, texts or integers, as one text: `a + b`,
/// `std::to_string(i)`, `c10::str(a, i)` or `a.c_str()`.
bool joinsText(const Call &C);

/// For a test of a handle or a tensor: what it answers when there is a value.
std::optional<bool> answerWithValue(const Call &C);

/// Whether a method of a module neither reads nor changes its registry.
bool ignoresRegistry(const Call &C);

/// Whether \p C tells or needs that its tensor requires gradients, and whether
/// it hangs a hook on it.
bool dependsOnGradients(const Call &C);
bool addsHook(const Call &C);

/// Whether \p C is a module's `to()` with a dtype.
bool convertsModule(const Call &C);

/// Whether the text of \p Value suggests a tensor of integers or bools.
bool looksIntegral(const Expr *Value);

/// `torch::nn::Module` and `torch::nn::Cloneable` themselves.
bool isModuleBase(const CXXRecordDecl *Class);
bool isCloneableBase(const CXXRecordDecl *Class);

} // namespace clang::nntidy::api
