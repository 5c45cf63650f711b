// Parses the sources of a program as one, each as if it stood alone.
#pragma once

#include "driver/Job.h"
#include "driver/parse/MacroScopes.h"
#include "driver/parse/NameScopes.h"

namespace clang::nntidy::driver {

/// The text of the file that includes the sources of \p Program in turn.
std::string jointText(const Job &Program);

class JointParse {
public:
  JointParse(const Job &Program, Preprocessor &Directives);

  void start(Sema &Semantics) {
    Names = std::make_unique<NameScopes>(Semantics);
  }

  /// To be told of each token, with the context that the parser is in.
  void read(const Token &Next, const DeclContext *Current);

  /// To be told of each top-level declaration, for the end of a source.
  void parsed(const Decl *Top);

  /// Joins what the sources declare apart. Returns, for each source, why it
  /// does not mean here what it means alone; empty if it does.
  std::vector<std::string> finish();

private:
  Preprocessor &Directives;
  const SourceManager &Sources;
  MacroScopes *Macros;
  std::unique_ptr<NameScopes> Names;
  /// The line after each source.
  std::vector<unsigned> Ends;
  std::vector<std::string> Misfits;
};

} // namespace clang::nntidy::driver
