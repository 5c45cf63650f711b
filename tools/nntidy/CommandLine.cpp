#include "CommandLine.h"

#include "checks/Spelling.h"
#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

std::map<StringRef, const cl::Option *> optionsOf(cl::SubCommand &Command) {
  std::map<StringRef, const cl::Option *> Own;
  for (const auto &Entry : Command.OptionsMap)
    if (llvm::is_contained(Entry.second->Categories, &ownOptions()))
      Own[Entry.second->ArgStr] = Entry.second;
  return Own;
}

std::string dashed(StringRef Name) {
  return ((Name.size() == 1 ? "-" : "--") + Name).str();
}

std::string advice(StringRef Typed, ArrayRef<StringRef> Known,
                   const Twine &Otherwise) {
  const StringRef Meant = checks::nearMiss(Typed, Known);
  return Meant.empty() ? Otherwise.str()
                       : ("did you mean '" + Meant + "'?").str();
}

static StringRef withoutDashes(StringRef Word) {
  return Word.drop_front(Word.starts_with("--") ? 2 : 1);
}

bool spells(StringRef Word, StringRef Name) {
  return Word.starts_with("-") && withoutDashes(Word) == Name;
}

static llvm::Error unknownOption(cl::SubCommand &Command, StringRef Word) {
  std::vector<StringRef> Known{"help", "version"};
  for (const auto &[Name, Option] : optionsOf(Command))
    Known.push_back(Name);
  const StringRef Meant = checks::nearMiss(withoutDashes(Word), Known);
  const bool IsCompilers = !Word.starts_with("--") &&
                           (Word == "-std" || Word == "-isystem" ||
                            StringRef("IDU").contains(Word[1])) &&
                           llvm::is_contained(Known, "p");
  const std::string Advice =
      IsCompilers ? "the compiler's flags go after '--'"
      : !Meant.empty()
          ? "did you mean '" + dashed(Meant) + "'?"
          : ("'nntidy help " + Command.getName() + "' lists them").str();
  return llvm::createStringError("unknown option '" + Word + "'; " + Advice);
}

/// LLVM's parser would take any option that its libraries register, suggest one
/// however far off, and print its errors in its own form.
static llvm::Error vet(cl::SubCommand &Command, ArrayRef<const char *> Words) {
  const auto Own = optionsOf(Command);
  const bool TakesOne =
      Command.PositionalOpts.front()->getNumOccurrencesFlag() == cl::Optional;
  unsigned Arguments = 0;
  for (size_t I = 0; I < Words.size(); ++I) {
    const StringRef Word = Words[I];
    if (Word.size() < 2 || !Word.starts_with("-")) {
      if (++Arguments > 1 && TakesOne)
        return llvm::createStringError("unexpected argument '" + Word +
                                       "'; 'nntidy " + Command.getName() +
                                       "' takes at most one");
      continue;
    }
    const auto [Name, Value] = withoutDashes(Word).split('=');
    const auto Found = Own.find(Name);
    if (Found == Own.end()) {
      // As in `-j4`.
      if (const auto Short = Own.find(Name.take_front());
          Short != Own.end() &&
          Short->second->getFormattingFlag() == cl::Prefix &&
          llvm::isDigit(Name[1]))
        continue;
      return unknownOption(Command, Word.split('=').first);
    }
    if (Found->second->getValueExpectedFlag() == cl::ValueRequired) {
      if (!Word.contains('=') && ++I == Words.size())
        return llvm::createStringError(dashed(Name) + " needs a value");
    } else if (!llvm::is_contained<std::initializer_list<StringRef>>(
                   {"", "0", "1", "true", "True", "TRUE", "false", "False",
                    "FALSE"},
                   Value)) {
      return llvm::createStringError(dashed(Name) + " takes no value");
    }
  }
  return llvm::Error::success();
}

bool readOptions(cl::SubCommand &Command, ArrayRef<const char *> Words) {
  if (llvm::Error Wrong = vet(Command, Words.drop_front(2))) {
    fail(std::move(Wrong));
    return false;
  }
  // With a stream to print to, the parser returns where it would exit.
  return cl::ParseCommandLineOptions(static_cast<int>(Words.size()),
                                     Words.data(), "", &llvm::errs());
}

bool NumberParser::parse(cl::Option &Owner, StringRef, StringRef Text,
                         unsigned &Value) {
  if (!Text.getAsInteger(0, Value))
    return false;
  fail(dashed(Owner.ArgStr) + " takes a whole number, not '" + Text + "'");
  return true;
}

void refuseChoice(const cl::Option &Owner, StringRef Text,
                  const cl::generic_parser_base &Choices) {
  std::vector<StringRef> Known;
  Known.reserve(Choices.getNumOptions());
  for (unsigned I = 0; I < Choices.getNumOptions(); ++I)
    Known.push_back(Choices.getOption(I));
  fail("unknown " + Owner.ArgStr + " '" + Text + "'; " +
       advice(Text, Known, "use one of " + llvm::join(Known, ", ")));
}

} // namespace clang::nntidy
