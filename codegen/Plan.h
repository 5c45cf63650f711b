// From the marked classes of a file to what is to be written for them.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::codegen {

/// Plain text, so that it outlives the parse.
struct ClassPlan {
  /// How the class is named from its namespace, as in `Outer<T>::Inner`.
  std::string Name;
  /// The lines that open its namespaces, outermost first, without the brace.
  std::vector<std::string> Namespaces;
  /// The `template <...>` lines of the class and those around it.
  std::vector<std::string> Templates;
  std::vector<std::string> Statements;
  /// The offset after `NNTIDY_MODULE(...)`, and the length from there to the
  /// end of its `;` or of its body.
  unsigned Tail = 0, TailLength = 0;

  template <typename Archive> void fields(Archive &A) {
    A(Name, Namespaces, Templates, Statements, Tail, TailLength);
  }
};

struct Fault {
  SourceLocation Site;
  std::string Text;
};

struct Plan {
  std::vector<ClassPlan> Classes;
  std::vector<Fault> Faults;
};

/// For the classes in the main file. With \p Inline the code is to stand in
/// them, and otherwise in a header.
Plan plan(const facts::UserCode &Code, bool Inline);

} // namespace clang::nntidy::codegen
