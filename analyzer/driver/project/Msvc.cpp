#include "driver/project/Msvc.h"

#include "driver/Paths.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

bool isMsvcCommand(ArrayRef<std::string> Command) {
  // A launcher may come first.
  return llvm::is_contained(Command, "--driver-mode=cl") ||
         llvm::any_of(Command.take_front(2), [](StringRef Word) {
           const std::string Name =
               path::filename(Word, path::Style::windows).lower();
           return Name == "cl" || Name == "cl.exe" ||
                  Name.starts_with("clang-cl");
         });
}

std::vector<std::string> splitMsvcCommand(StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saved(Memory);
  SmallVector<const char *> Split;
  llvm::cl::TokenizeWindowsCommandLine(Line, Saved, Split);
  std::vector<std::string> Words(Split.begin(), Split.end());
  if (!isMsvcCommand(Words))
    Words.clear();
  return Words;
}

std::vector<std::string> fromMsvc(ArrayRef<const char *> Words) {
  static constexpr std::pair<StringRef, StringRef> Twins[] = {
      {"D", "-D"},
      {"U", "-U"},
      {"I", "-I"},
      {"FI", "-include"},
      {"external:I", "-isystem"},
      {"imsvc", "-isystem"}};
  std::vector<std::string> Result;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    // A path such as /Users/net.cpp is not /U.
    if (I == 0 || isSourceFile(Word) ||
        (!Word.consume_front("/") && !Word.consume_front("-"))) {
      Result.emplace_back(Words[I]);
      continue;
    }
    const auto *Twin = llvm::find_if(Twins, [&](const auto &Each) {
      return Word.consume_front(Each.first);
    });
    if (Twin != std::end(Twins)) {
      if (Word.empty() && I + 1 < Words.size())
        Word = Words[++I];
      Result.push_back(Twin->second.str());
      Result.push_back(Twin->first == "D" ? Word.str()
                                          : path::convert_to_slash(
                                                Word, path::Style::windows));
    } else if (Word.consume_front("std:")) {
      Result.push_back(Word == "c++latest" || Word == "c++23preview"
                           ? "-std=c++23"
                           : ("-std=" + Word).str());
    } else if (Word.consume_front("clang:")) {
      Result.push_back(Word.str());
    }
  }
  Result.emplace_back("-fms-extensions");
  return Result;
}

} // namespace clang::nntidy::driver
