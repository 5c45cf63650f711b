#include "driver/project/Python.h"

#include "driver/Paths.h"
#include "driver/cache/Inputs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Prints the package, the interpreter, and the paths that decide the first. It
/// does not import the package, and leaves the working folder off the path.
constexpr StringRef Script = R"(
import sys
if sys.path[0] == '': del sys.path[0]
import importlib.util, os, site
spec = importlib.util.find_spec('torch')
paths = [*(spec and spec.submodule_search_locations or [''])][:1]
paths += [sys.executable, sys.prefix + '/pyvenv.cfg']
for folder in [*sys.path, site.getusersitepackages(), *site.getsitepackages()]:
    paths += [folder, folder + '/torch']
    if os.path.isdir(folder) and os.access(folder, os.R_OK):
        paths += [folder + '/' + name for name in os.listdir(folder) if name.endswith('.pth')]
sys.stdout.buffer.write(os.fsencode('\0'.join(paths)))
)";

namespace {

struct Answer {
  std::string Package;
  /// A folder's stamp changes with its list of entries.
  std::vector<std::string> Watched;
  Hash Stamp = 0;

  template <typename Archive> void fields(Archive &A) {
    A(Package, Watched, Stamp);
  }
};

} // namespace

static Hash keyFor(const std::string &Python) {
  std::vector<std::string> Variables;
  for (char **Each = ::environ; *Each; ++Each)
    for (const StringRef Start : {"PYTHON", "PYENV", "PATH=", "HOME="})
      if (StringRef(*Each).starts_with(Start))
        Variables.emplace_back(*Each);
  llvm::sort(Variables);
  return hashAll(Script.str(), Python, canonical("."), Variables);
}

/// Adds the files by which pyenv picks an interpreter. False if \p Python is
/// not its shim.
static bool watchPyenv(StringRef Python, std::vector<std::string> &Watched) {
  StringRef Root = Python;
  if (!Root.consume_back("/shims/python3") ||
      !fs::is_directory(Root + "/versions"))
    return false;
  for (const char *Name : {"/version", "/versions"})
    Watched.push_back(Root.str() + Name);
  const std::string Here = canonical(".");
  for (StringRef Up = Here; !Up.empty(); Up = path::parent_path(Up))
    Watched.push_back(Up.str() + "/.python-version");
  return true;
}

std::string torchPackageOf(const std::string &Python, const Store *Cache) {
  const Hash Key = keyFor(Python);
  const std::time_t Now = std::time(nullptr);
  if (const auto Kept =
          Cache ? Cache->read<Answer>(Key, ".python") : std::nullopt;
      Kept && stampOfAll(Kept->Watched, Now) == Kept->Stamp)
    return Kept->Package;

  const std::string Printed = outputOf(Python, {"-c", Script});
  SmallVector<StringRef> Paths;
  StringRef(Printed).split(Paths, '\0');
  if (Paths.size() < 2)
    return "";
  Answer New{Paths[0].str(), {Paths.begin() + 1, Paths.end()}};
  New.Watched.push_back(Python);
  // Any other wrapper may choose by what it likes, and is asked each time.
  if (Cache &&
      (fs::equivalent(Python, Paths[1]) || watchPyenv(Python, New.Watched)))
    if (const std::optional<Hash> Stamp = stampOfAll(New.Watched, Now)) {
      New.Stamp = *Stamp;
      Cache->write(Key, ".python", serialize(New));
    }
  return New.Package;
}

std::vector<std::string> torchPackagesIn(const Twine &Prefix) {
  std::vector<std::string> Packages;
  for (const char *Library : {"/lib", "/lib64"})
    for (const std::string &Folder : listFolder(Prefix + Library))
      if (path::filename(Folder).starts_with("python3"))
        for (const char *Site : {"/site-packages", "/dist-packages"})
          Packages.push_back(Folder + Site + "/torch");
  return Packages;
}

} // namespace clang::nntidy::driver
