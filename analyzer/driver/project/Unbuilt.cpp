#include "driver/project/Unbuilt.h"

#include "api/Marks.h"
#include "driver/Paths.h"
#include "driver/project/CMake.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

/// Variables are not expanded, so one may stand for any folder or any files.
static bool mayName(StringRef Word, StringRef Folder, StringRef File) {
  if (!Word.contains('$'))
    return canonical(Word, Folder) == File;
  return path::filename(Word).contains('$') ||
         path::filename(Word) == path::filename(File);
}

/// Looks in the folders above the file \p From.
bool UnbuiltHeaders::isListed(const std::string &File, StringRef From) {
  for (StringRef Up = path::parent_path(From); !Up.empty();
       Up = path::parent_path(Up)) {
    const auto [List, IsNew] = Lists.try_emplace(Up);
    if (IsNew)
      for (const auto &[Name, Words] :
           cmakeCommandsIn(Up, *llvm::vfs::getRealFileSystem()))
        if (Name == "nntidy_generate")
          List->second.insert(List->second.end(), llvm::find(Words, "HEADERS"),
                              Words.end());
    if (llvm::any_of(List->second,
                     [&](StringRef Word) { return mayName(Word, Up, File); }))
      return true;
    if (llvm::sys::fs::exists(Up + "/.git"))
      break;
  }
  return false;
}

void UnbuiltHeaders::add(const Job &Done) {
  for (const Job &Source : Done.sources())
    for (StringRef Missing : Source.Reaches.Missing) {
      if (!Missing.consume_back(api::GeneratedSuffix))
        continue;
      std::vector<std::string> Read = Source.Reaches.Headers;
      Read.push_back(canonical(Source.File));
      for (const std::string &File : Read)
        if (path::stem(File) == path::filename(Missing) &&
            (isListed(File, File) || isListed(File, Source.File)))
          Files.insert(File);
    }
}

size_t UnbuiltHeaders::excuse(report::Report &Run) const {
  return std::erase_if(Run.Findings, [&](const report::Finding &Each) {
    return Each.Check == "torch-gen-stale" &&
           Files.contains(Each.Warning.File) &&
           StringRef(Each.Warning.Text).contains("' is missing;");
  });
}

} // namespace clang::nntidy::driver
