#include "MarkedFiles.h"

#include "Generation.h"
#include "codegen/Emit.h"
#include "driver/Paths.h"
#include "driver/project/Exclusions.h"
#include "driver/project/Tree.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy {

static bool matches(const Twine &Pattern, StringRef Text) {
  return llvm::Regex(Pattern.str(), llvm::Regex::Newline).match(Text);
}

static bool showsMark(StringRef Text) {
  return Text.contains("NNTIDY_MODULE") &&
         matches(R"((^|\*/)[^/#"]*NNTIDY_MODULE *\()", Text);
}

/// A mark may hide in a macro. The file then includes its generated header,
/// though so may the source of a marked header with the same name.
static bool hidesMark(StringRef File, StringRef Text) {
  const std::string Own = codegen::headerNameFor(File);
  if (!Text.contains(Own) ||
      !matches(R"(^[[:space:]]*#[[:space:]]*include.*["</])" +
                   llvm::Regex::escape(Own),
               Text))
    return false;
  const std::string Path = driver::canonical(File);
  return llvm::none_of(driver::listFolder(llvm::sys::path::parent_path(Path)),
                       [&](const std::string &Other) {
                         if (Other == Path ||
                             codegen::headerNameFor(Other) != Own ||
                             !driver::isHeaderFile(Other))
                           return false;
                         const auto Theirs = llvm::MemoryBuffer::getFile(Other);
                         return Theirs && showsMark((*Theirs)->getBuffer());
                       });
}

static std::optional<MarkedFile> search(const std::string &File) {
  const auto Buffer = llvm::MemoryBuffer::getFile(File);
  // The parse reports a file that cannot be read.
  if (!Buffer)
    return MarkedFile{File};
  const StringRef Text = (*Buffer)->getBuffer();
  if (!showsMark(Text) && !hidesMark(File, Text))
    return std::nullopt;
  return MarkedFile{File, /*WasSearched=*/true, hasInlineCode(Text)};
}

static llvm::Expected<std::vector<std::string>>
filesIn(const std::string &Folder, driver::Exclusions &Skipped) {
  const std::string Root = driver::canonical(Folder);
  const driver::Listing Found = driver::listSources(Root);
  if (Found.TooLarge)
    return llvm::createStringError(
        Folder + " holds more than " + Twine(driver::Listing::MaxEntries) +
        " entries; name the folders with the sources");
  for (const std::string &Path : Found.Unreadable)
    if (Skipped.whySkipped(Path, Root).empty())
      return llvm::createStringError(report::displayPath(Path) +
                                     ": cannot be read");
  std::vector<std::string> Files;
  for (const std::string &File : Found.Files)
    if (Skipped.whySkipped(File, Root).empty())
      Files.push_back(report::displayPath(File));
  return Files;
}

llvm::Expected<std::vector<MarkedFile>>
markedFiles(const driver::CheckOptions &Options) {
  llvm::Expected<driver::Exclusions> Skipped =
      driver::Exclusions::create(Options.Excluded);
  if (!Skipped)
    return Skipped.takeError();
  std::vector<MarkedFile> Marked;
  llvm::StringSet<> Seen;
  const auto Add = [&](std::optional<MarkedFile> File) {
    if (File && Seen.insert(driver::canonical(File->Path)).second)
      Marked.push_back(std::move(*File));
  };
  for (const std::string &Path : Options.Paths) {
    if (llvm::sys::fs::is_directory(Path)) {
      llvm::Expected<std::vector<std::string>> Files = filesIn(Path, *Skipped);
      if (!Files)
        return Files.takeError();
      for (const std::string &File : *Files)
        Add(search(File));
    } else if (!Options.SkipsUnrelated) {
      Add(MarkedFile{Path});
    } else if (const std::string File = driver::canonical(Path);
               Skipped
                   ->whyExcluded(File, driver::projectRootOf(
                                           llvm::sys::path::parent_path(File)))
                   .empty()) {
      Add(search(Path));
    }
  }
  return Marked;
}

} // namespace clang::nntidy
