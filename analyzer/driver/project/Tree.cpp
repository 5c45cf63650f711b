#include "driver/project/Tree.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static bool isForeign(const std::string &Folder) {
  const StringRef Name = path::filename(Folder);
  const auto Has = [&](const char *Entry) {
    return fs::exists(Folder + "/" + Entry);
  };
  if (Name.starts_with(".") || Name.starts_with("bazel-") ||
      Name == "CMakeFiles" || Name == "node_modules" || Name == "site-packages")
    return true;
  // A build made in the source tree leaves its files beside the sources.
  if (Has("meson-info") || (Has("CMakeCache.txt") && !Has("CMakeLists.txt")))
    return true;
  return Has("pyvenv.cfg") || Has("conda-meta") ||
         api::isLibTorchRoot(Folder) ||
         api::isLibTorchRoot(Folder + "/include") ||
         api::isLibTorchRoot(Folder + "/aten/src");
}

Listing listSources(StringRef Folder) {
  Listing Found;
  size_t Entries = 0;
  llvm::StringSet<> Entered{Folder};
  for (std::vector<std::string> Pending{Folder.str()}; !Pending.empty();) {
    const std::string Next = std::move(Pending.back());
    Pending.pop_back();
    std::error_code Failure;
    for (fs::directory_iterator Entry(Next, Failure, /*follow_symlinks=*/false),
         End;
         !Failure && Entry != End; Entry.increment(Failure)) {
      if (++Entries > Listing::MaxEntries) {
        Found.TooLarge = true;
        return Found;
      }
      const std::string &Path = Entry->path();
      if (Entry->type() == fs::file_type::directory_file ||
          (Entry->type() != fs::file_type::regular_file &&
           fs::is_directory(Path))) {
        // A link may lead back up, or to a folder that is listed already.
        std::string Real = canonical(Path);
        if (!isForeign(Path) && !isWithin(Folder, Real) &&
            Entered.insert(Real).second)
          Pending.push_back(std::move(Real));
      } else if ((isSourceFile(Path) || isHeaderFile(Path)) &&
                 !path::filename(Path).starts_with(".")) {
        if (fs::is_regular_file(Path))
          Found.Files.push_back(Path);
        else if (!fs::exists(Path))
          Found.Unreadable.push_back(Path);
      }
    }
    if (Failure)
      Found.Unreadable.push_back(Next);
  }
  llvm::sort(Found.Files);
  return Found;
}

std::string projectRootOf(StringRef Folder) {
  StringRef Outermost;
  for (StringRef Up = Folder; Up.size() > 1; Up = path::parent_path(Up)) {
    if (fs::exists(Up + "/.git"))
      return Up.str();
    if (fs::exists(Up + "/CMakeLists.txt"))
      Outermost = Up;
  }
  if (!Outermost.empty())
    return Outermost.str();
  const StringRef Parent = path::parent_path(Folder);
  if (llvm::is_contained({"src", "source", "include"}, path::filename(Folder)))
    Folder = Parent;
  const std::string Here = canonical(".");
  return Here.size() > 1 && isWithin(Folder, Here) ? Here : Folder.str();
}

ArrayRef<std::string> Tree::files() {
  if (!Contents) {
    Contents = listSources(Root);
    for (const std::string &File : Contents->Files)
      ByName[path::filename(File)].push_back(File);
  }
  return Contents->Files;
}

std::optional<std::string> Tree::folderFor(StringRef Spelling, StringRef From) {
  if (files().empty())
    return std::nullopt;
  std::optional<StringRef> Best;
  std::pair<ptrdiff_t, ptrdiff_t> BestRank;
  for (StringRef Folder : ByName.lookup(path::filename(Spelling))) {
    if (!Folder.consume_back(Spelling) || !Folder.ends_with("/"))
      continue;
    const auto *Split =
        std::mismatch(Folder.begin(), Folder.end(), From.begin(), From.end())
            .first;
    const std::pair<ptrdiff_t, ptrdiff_t> Rank{
        std::count(Folder.begin(), Split, '/'),
        -std::count(Split, Folder.end(), '/')};
    if (!Best || Rank > BestRank) {
      Best = Folder.drop_back();
      BestRank = Rank;
    }
  }
  return Best ? std::optional(Best->str()) : std::nullopt;
}

} // namespace clang::nntidy::driver
