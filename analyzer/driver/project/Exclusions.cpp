#include "driver/project/Exclusions.h"

#include "driver/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

llvm::Expected<Exclusions> Exclusions::create(ArrayRef<std::string> Globs) {
  Exclusions Result;
  Result.Here = canonical(".") + "/";
  for (const StringRef Given : Globs) {
    StringRef Glob = Given.rtrim('/');
    const bool IsPath = Glob.contains('/');
    Glob.consume_front("./");
    llvm::Expected<llvm::GlobPattern> Pattern = llvm::GlobPattern::create(Glob);
    if (!Pattern)
      return llvm::createStringError("--exclude " + Given + ": " +
                                     llvm::toString(Pattern.takeError()));
    (IsPath ? Result.Paths : Result.Names).push_back(std::move(*Pattern));
  }
  return Result;
}

bool Exclusions::matches(StringRef Path) const {
  StringRef Relative = Path;
  Relative.consume_front(Here);
  return llvm::any_of(Names,
                      [&](const llvm::GlobPattern &Each) {
                        return Each.match(path::filename(Path));
                      }) ||
         llvm::any_of(Paths, [&](const llvm::GlobPattern &Each) {
           // The slash lets `**/name` match at the top.
           return Each.match(Path) || Each.match(Relative) ||
                  Each.match(("/" + Relative).str());
         });
}

static bool isVendored(StringRef Folder) {
  std::string Name = path::filename(Folder).lower();
  llvm::erase_if(Name, [](char C) { return C == '_' || C == '-'; });
  return llvm::is_contained<std::initializer_list<StringRef>>(
      {"thirdparty", "3rdparty", "vendor", "vendored", "extern", "external",
       "externals", "deps"},
      Name);
}

StringRef Exclusions::whyExcluded(StringRef File, StringRef Folder) const {
  for (StringRef Up = File; Up != Folder && isWithin(Up, Folder);
       Up = path::parent_path(Up)) {
    if (matches(Up))
      return "is left out by --exclude";
    if (Up != File && isVendored(Up))
      return "is in a vendored folder";
  }
  return "";
}

/// Empty if git ignores all of \p Folder, or knows nothing of it.
const llvm::StringSet<> &Exclusions::ignoredIn(StringRef Folder) {
  const auto [Entry, IsNew] = Ignored.try_emplace(Folder);
  if (!IsNew)
    return Entry->second;
  const llvm::ErrorOr<std::string> Git = llvm::sys::findProgramByName("git");
  // A checkout's own configuration could name a monitor, which git would run.
  const std::string Listed =
      Git ? outputOf(*Git, {"-c", "core.fsmonitor=false", "-C", Folder,
                            "ls-files", "-z", "--others", "--ignored",
                            "--exclude-standard", "--directory"})
          : "";
  for (const StringRef Path : llvm::split(Listed, '\0'))
    Entry->second.insert((Folder + "/" + Path.rtrim('/')).str());
  return Entry->second;
}

StringRef Exclusions::whySkipped(StringRef File, StringRef Folder) {
  if (const StringRef Reason = whyExcluded(File, Folder); !Reason.empty())
    return Reason;
  for (StringRef Up = File; Up != Folder && isWithin(Up, Folder);
       Up = path::parent_path(Up))
    if (ignoredIn(Folder).contains(Up))
      return "is ignored by git";
  return "";
}

} // namespace clang::nntidy::driver
