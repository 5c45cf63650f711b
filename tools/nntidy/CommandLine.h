// Reads a command's options, and words the errors that LLVM's parser would.
#pragma once

#include "Commands.h"
#include <map>

namespace clang::nntidy {

/// The options of \p Command by name, without those that LLVM registers.
std::map<llvm::StringRef, const llvm::cl::Option *>
optionsOf(llvm::cl::SubCommand &Command);

/// \p Name with its one or two dashes.
std::string dashed(llvm::StringRef Name);

/// "did you mean ...?" if \p Typed nearly is one of \p Known, else \p
/// Otherwise.
std::string advice(llvm::StringRef Typed, llvm::ArrayRef<llvm::StringRef> Known,
                   const llvm::Twine &Otherwise);

/// Whether \p Word is the option \p Name, with one dash or two.
bool spells(llvm::StringRef Word, llvm::StringRef Name);

/// Gives the options their values. \p Words begin with the program and \p
/// Command. Returns false after it has printed an error.
bool readOptions(llvm::cl::SubCommand &Command,
                 llvm::ArrayRef<const char *> Words);

struct NumberParser : llvm::cl::parser<unsigned> {
  using parser::parser;
  // `cl::opt` calls it by name.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool parse(llvm::cl::Option &Owner, llvm::StringRef, llvm::StringRef Text,
             unsigned &Value);
};
using NumberOption = llvm::cl::opt<unsigned, false, NumberParser>;

void refuseChoice(const llvm::cl::Option &Owner, llvm::StringRef Text,
                  const llvm::cl::generic_parser_base &Choices);

template <typename Enum> struct ChoiceParser : llvm::cl::parser<Enum> {
  using Base = llvm::cl::parser<Enum>;
  using Base::Base;
  bool parse(llvm::cl::Option &Owner, llvm::StringRef Name,
             llvm::StringRef Text, Enum &Value) {
    if (this->findOption(Text) < this->getNumOptions())
      return Base::parse(Owner, Name, Text, Value);
    refuseChoice(Owner, Text, *this);
    return true;
  }
};
template <typename Enum>
using ChoiceOption = llvm::cl::opt<Enum, false, ChoiceParser<Enum>>;

} // namespace clang::nntidy
