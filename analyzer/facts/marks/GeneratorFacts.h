// Whether each marked class has its generated code, and runs it.
#pragma once

#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::facts {

struct StaleCode {
  enum class Cause { Missing, Omits, Differs };
  Cause How;
  const CXXRecordDecl *Class;
  /// Its `NNTIDY_MODULE`.
  SourceLocation Mark;
  /// The first member that the code has wrong, if one is to blame.
  const ValueDecl *Field = nullptr;
};

struct WrongCall {
  enum class Cause { Never, NotOnEveryPath, Twice, TooEarly, Unmarked };
  Cause How;
  const CXXRecordDecl *Class;
  /// The constructor, if the class declares one.
  const FunctionDecl *Constructor = nullptr;
  /// The call, or else the constructor or the class.
  SourceLocation Site = {};
  /// For `TooEarly`.
  const FieldDecl *Field = nullptr;
  /// The earlier call, or where the member gets its value.
  SourceLocation Other = {};
};

struct GeneratorFacts {
  std::vector<StaleCode> Stale;
  std::vector<WrongCall> Calls;
};

GeneratorFacts analyseMarks(const Program &All,
                            const RegistrationFacts &Registration);

} // namespace clang::nntidy::facts
