#include "driver/project/Tree.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "driver/project/CMake.h"
#include "report/Unsaved.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Why \p Folder is no part of the project; empty if it is one.
static StringRef whyForeign(const std::string &Folder) {
  const StringRef Name = path::filename(Folder);
  const auto Has = [&](const char *Entry) {
    return fs::exists(Folder + "/" + Entry);
  };
  if (Name.starts_with("."))
    return "is a hidden folder";
  // A build made in the source tree leaves its files beside the sources.
  const bool HoldsSources =
      Has("CMakeLists.txt") ||
      llvm::is_contained({"src", "source", "include", "lib"}, Name);
  if (Name == "CMakeFiles" ||
      (Name.starts_with("bazel-") && fs::is_symlink_file(Folder)) ||
      Has("meson-info") || (Has("CMakeCache.txt") && !HoldsSources))
    return "is a build tree";
  if (Name == "node_modules" || Name == "site-packages" || Has("pyvenv.cfg") ||
      Has("conda-meta"))
    return "holds installed packages";
  return api::isLibTorchRoot(Folder) ||
                 api::isLibTorchRoot(Folder + "/include") ||
                 api::isLibTorchRoot(Folder + "/aten/src")
             ? "is a copy of LibTorch"
             : "";
}

/// A folder that is too large for a quick look counts as holding some.
static bool holdsCxx(const std::string &Folder) {
  constexpr size_t MaxEntries = 5'000;
  const auto IsBookkeeping = [](StringRef Path) {
    return llvm::is_contained({".git", "CMakeFiles"}, path::filename(Path));
  };
  if (IsBookkeeping(Folder))
    return false;
  size_t Entries = 0;
  std::error_code Failure;
  for (fs::recursive_directory_iterator
           Entry(Folder, Failure, /*follow_symlinks=*/false),
       End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    if (++Entries > MaxEntries || isSourceFile(Entry->path()) ||
        isHeaderFile(Entry->path()))
      return true;
    if (IsBookkeeping(Entry->path()))
      Entry.no_push();
  }
  return false;
}

Listing listSources(StringRef Folder, bool Explain, size_t MaxEntries) {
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
      if (++Entries > MaxEntries) {
        Found.TooLarge = true;
        return Found;
      }
      const std::string &Path = Entry->path();
      if (Entry->type() == fs::file_type::directory_file ||
          (Entry->type() != fs::file_type::regular_file &&
           fs::is_directory(Path))) {
        // A link may lead back up, or to a folder that is listed already.
        std::string Real = canonical(Path);
        if (const StringRef Reason = whyForeign(Path); !Reason.empty()) {
          if (Explain && holdsCxx(Real))
            Found.LeftOut.emplace_back(Path, Reason);
        } else if (!isWithin(Folder, Real) && Entered.insert(Real).second) {
          Pending.push_back(std::move(Real));
        }
      } else if (isOtherDialect(Path)) {
        Found.LeftOut.emplace_back(Path, "is a C++20 module, Objective-C++ or "
                                         "HIP, which nntidy does not read");
      } else if (!headerMadeFrom(Path).empty()) {
        Found.Templates.push_back(Path);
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
  llvm::sort(Found.Templates);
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
    Listing Found = listSources(Root);
    for (const std::string &Path :
         llvm::make_first_range(report::unsavedFiles()))
      if (isHeaderFile(Path) && !fs::exists(Path) && owns(Path))
        Found.Files.insert(llvm::lower_bound(Found.Files, Path), Path);
    Contents = std::move(Found);
    for (const std::string &File : Contents->Files)
      ByName[path::filename(File).lower()].push_back(File);
    for (const std::string &File : Contents->Templates)
      TemplatesByName[path::filename(headerMadeFrom(File)).lower()].push_back(
          File);
  }
  return Contents->Files;
}

bool Tree::isProject() const {
  constexpr size_t MaxEntries = 2'000;
  return fs::exists(Root + "/.git") || fs::exists(Root + "/CMakeLists.txt") ||
         !listSources(Root, /*Explain=*/false, MaxEntries).TooLarge;
}

bool Tree::owns(StringRef File) {
  const StringRef Folder = path::parent_path(File);
  if (Folder == Root || !isWithin(Folder, Root))
    return Folder == Root;
  if (const auto Known = Owned.find(Folder); Known != Owned.end())
    return Known->second;
  const bool Answer = owns(Folder) && whyForeign(Folder.str()).empty();
  return Owned[Folder] = Answer;
}

std::optional<std::string> Tree::respell(StringRef Spelling) {
  if (!files().empty())
    for (const StringRef File : ByName.lookup(path::filename(Spelling).lower()))
      if (File.ends_with_insensitive(("/" + Spelling).str()))
        return File.take_back(Spelling.size()).str();
  return std::nullopt;
}

/// Of the \p Files that \p Spelling names from some folder, the one whose
/// folder is nearest to \p From.
static std::optional<StringRef> nearest(ArrayRef<StringRef> Files,
                                        StringRef Spelling, StringRef From) {
  std::optional<StringRef> Best;
  Nearness BestRank;
  for (const StringRef File : Files) {
    StringRef Folder =
        headerMadeFrom(File).empty() ? File : headerMadeFrom(File);
    if (!Folder.consume_back(Spelling) || !Folder.ends_with("/"))
      continue;
    if (const Nearness Rank = nearness(Folder, From);
        !Best || Rank > BestRank) {
      Best = File;
      BestRank = Rank;
    }
  }
  return Best;
}

std::optional<std::string> Tree::folderFor(StringRef Spelling, StringRef From) {
  if (files().empty())
    return std::nullopt;
  const std::optional<StringRef> File =
      nearest(ByName.lookup(path::filename(Spelling).lower()), Spelling, From);
  return File ? std::optional(File->drop_back(Spelling.size() + 1).str())
              : std::nullopt;
}

std::optional<std::string> Tree::fileFor(StringRef Spelling, StringRef From) {
  if (files().empty())
    return std::nullopt;
  const std::string Name = path::filename(Spelling).lower();
  const std::string Beside = canonical(Spelling, path::parent_path(From));
  for (const StringRef Template : TemplatesByName.lookup(Name))
    if (headerMadeFrom(Template) == Beside)
      return Template.str();
  while (Spelling.consume_front("../") || Spelling.consume_front("./"))
    ;
  std::optional<StringRef> File = nearest(ByName.lookup(Name), Spelling, From);
  // A build may write the header into a folder of any name.
  for (const StringRef Ending : {Spelling, path::filename(Spelling)})
    if (!File && (Ending == Spelling ||
                  Spelling.starts_with_insensitive(path::filename(Root))))
      File = nearest(TemplatesByName.lookup(Name), Ending, From);
  return File ? std::optional(File->str()) : std::nullopt;
}

} // namespace clang::nntidy::driver
