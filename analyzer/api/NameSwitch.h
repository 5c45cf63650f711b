#pragma once

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace clang::nntidy::api {

/// `llvm::StringSwitch`, whose `Cases` has no form that LLVM 19 and 22 share.
// NOLINTBEGIN(readability-identifier-naming): the names are LLVM's.
template <typename T> class NameSwitch {
public:
  explicit NameSwitch(llvm::StringRef Name) : Name(Name) {}

  NameSwitch &Case(llvm::StringRef Text, T Value) {
    return when(Name == Text, Value);
  }
  NameSwitch &Cases(std::initializer_list<llvm::StringRef> Texts, T Value) {
    return when(!Result && std::ranges::find(Texts, Name) != Texts.end(),
                Value);
  }
  NameSwitch &StartsWith(llvm::StringRef Text, T Value) {
    return when(Name.starts_with(Text), Value);
  }
  NameSwitch &EndsWith(llvm::StringRef Text, T Value) {
    return when(Name.ends_with(Text), Value);
  }
  T Default(T Value) const { return Result.value_or(Value); }

private:
  NameSwitch &when(bool Matches, T Value) {
    if (Matches && !Result)
      Result.emplace(Value);
    return *this;
  }

  llvm::StringRef Name;
  std::optional<T> Result;
};
// NOLINTEND(readability-identifier-naming)

} // namespace clang::nntidy::api
