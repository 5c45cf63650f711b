#include "driver/project/Libraries.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "driver/project/Python.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using Group = IncludeFolder::Group;

constexpr StringRef FrontendFolder = "/torch/csrc/api/include";

/// The include root under \p Prefix, or an empty string.
static std::string rootUnder(const Twine &Prefix) {
  const std::string Root = (Prefix + "/include").str();
  return api::isLibTorchRoot(Root) ? canonical(Root) : "";
}

/// \p Variable names a prefix, or a folder of CMake files some levels below it.
static std::string rootFromVariable(const char *Variable) {
  for (const std::string &Entry : pathsInVariable(Variable)) {
    const std::string Start = canonical(Entry);
    StringRef Folder = Start;
    for (int Up = 0; Up < 5 && Folder.size() > 1; ++Up) {
      if (std::string Root = rootUnder(Folder); !Root.empty())
        return Root;
      if (!Folder.contains("/share") && !Folder.contains("/cmake"))
        break;
      Folder = path::parent_path(Folder);
    }
  }
  return "";
}

static std::string rootOfPackage(const std::string &Package) {
  if (Package.empty())
    return "";
  const std::string Root = rootUnder(Package);
  // conda keeps LibTorch in the environment, and links to it from the package.
  return Root.empty() ? rootUnder(Package + "/share/cmake/../..") : Root;
}

static std::string rootFromPython(StringRef ProjectRoot, const Store *Cache) {
  const std::string Own = ownPrefix();
  // pre-commit puts the environment that it made for nntidy before the user's.
  for (const std::string &Folder : pathsInVariable("PATH")) {
    const llvm::ErrorOr<std::string> Python =
        llvm::sys::findProgramByName("python3", {Folder});
    if (!Python)
      continue;
    if (std::string Root = rootOfPackage(torchPackageOf(*Python, Cache));
        !Root.empty())
      return Root;
    if (canonical(Folder) != Own + "/bin")
      break;
  }
  for (const std::string &Prefix :
       {ProjectRoot.str() + "/.venv", ProjectRoot.str() + "/venv", Own})
    for (const std::string &Package : torchPackagesIn(Prefix))
      if (std::string Root = rootOfPackage(Package); !Root.empty())
        return Root;
  return "";
}

static std::string findInstalled(StringRef ProjectRoot, const Store *Cache) {
  for (const char *Variable : {"Torch_DIR", "CMAKE_PREFIX_PATH"})
    if (std::string Root = rootFromVariable(Variable); !Root.empty())
      return Root;
  for (const char *Folder :
       {"", "/third_party", "/external", "/extern", "/deps"})
    if (std::string Root = rootUnder(ProjectRoot + Folder + "/libtorch");
        !Root.empty())
      return Root;
  if (std::string Root = rootFromVariable("CONDA_PREFIX"); !Root.empty())
    return Root;
  if (std::string Root = rootFromPython(ProjectRoot, Cache); !Root.empty())
    return Root;
  for (const std::string &Prefix : std::initializer_list<std::string>{
           ownPrefix(), "/usr/local", "/usr/local/libtorch", "/opt/libtorch",
           "/usr"})
    if (std::string Root = rootUnder(Prefix); !Root.empty())
      return Root;
  const std::string Own = builtWith("libtorch");
  return Own.empty() ? "" : rootUnder(Own);
}

std::optional<std::string> Libraries::rootIn(const Flags &Command,
                                             bool Builtin) {
  for (const IncludeFolder &Folder : Command.Folders) {
    StringRef Root = Folder.Path;
    if (!Root.consume_back(FrontendFolder) && Folder.Kind == Group::Builtin &&
        !Builtin)
      continue;
    const auto [Known, IsNew] = IsRoot.try_emplace(Root);
    if (IsNew)
      Known->second = api::isLibTorchRoot(Root);
    if (Known->second)
      return Root.str();
  }
  return std::nullopt;
}

bool Libraries::addLibTorch(Flags &Command, StringRef ProjectRoot) {
  std::optional<std::string> Root = rootIn(Command, /*Builtin=*/false);
  if (!Root) {
    const auto [Known, IsNew] = Installed.try_emplace(ProjectRoot);
    if (IsNew)
      Known->second = findInstalled(ProjectRoot, Cache);
    Root = Known->second.empty() ? rootIn(Command, /*Builtin=*/true)
                                 : Known->second;
  }
  if (!Root)
    return false;
  for (const std::string &Folder : {*Root, *Root + FrontendFolder.str()})
    if (llvm::none_of(Command.Folders, [&](const IncludeFolder &Each) {
          return Each.Path == Folder;
        }))
      Command.addFolder(Group::System, Folder);
  return true;
}

std::string Libraries::defaultStandard(const Flags &Command) {
  const std::string Root = rootIn(Command, /*Builtin=*/true).value_or("");
  const auto [Known, IsNew] = Standards.try_emplace(Root, "20");
  if (IsNew)
    if (const auto Version = llvm::MemoryBuffer::getFile(Root + FrontendFolder +
                                                         "/torch/version.h");
        Version && (*Version)->getBuffer().contains("TORCH_VERSION_MAJOR 1\n"))
      Known->second = "17";
  return Known->second;
}

std::optional<std::string> Libraries::folderFor(StringRef Spelling,
                                                const Flags &Command) {
  std::vector<std::string> Candidates;
  if (Spelling.starts_with("nntidy/"))
    Candidates.push_back(ownPrefix() + "/include");
  for (const IncludeFolder &Folder : Command.Folders)
    if (Folder.isSystem())
      for (const char *Package :
           {"/opencv4", "/opencv5", "/eigen3", "/jsoncpp"})
        Candidates.push_back(Folder.Path + Package);
  // nvcc adds its toolkit's headers without being asked.
  if (Spelling.starts_with("cu") || Spelling.starts_with("device_")) {
    if (path::filename(Command.Compiler) == "nvcc" &&
        path::has_parent_path(Command.Compiler))
      Candidates.push_back(
          (path::parent_path(Command.Compiler) + "/../include").str());
    for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
      for (const std::string &Prefix : pathsInVariable(Variable))
        Candidates.push_back(Prefix + "/include");
    Candidates.emplace_back("/usr/local/cuda/include");
  }
  for (const std::string &Folder : Candidates) {
    const auto [Known, IsNew] =
        IsFile.try_emplace(Folder + "/" + Spelling.str());
    if (IsNew)
      Known->second = fs::is_regular_file(Known->first());
    if (Known->second)
      return canonical(Folder);
  }
  return std::nullopt;
}

} // namespace clang::nntidy::driver
