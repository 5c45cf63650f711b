#include "driver/cache/Preambles.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "driver/project/StandIns.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;

/// Raise this with any change to `Preamble` or to how one is built.
constexpr unsigned PreambleVersion = 4;

static Hash stampOf(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return 0;
  return hashAll(Status.getSize(), Status.getUniqueID().getFile(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

void Preambles::verify(const Preamble *Suspect) {
  for (; Suspect; Suspect = Suspect->Base)
    if (!Suspect->isIntact())
      std::ignore = fs::remove(Suspect->Path);
}

std::optional<Preamble> Preambles::load(Hash Key, InputChecker &Files) const {
  std::optional<Preamble> Stored = Cache.read<Preamble>(Key, ".preamble");
  if (!Stored || !Files.areCurrent(Stored->Inputs))
    return std::nullopt;
  if (!Stored->Usable)
    return Stored;
  Stored->Path = Cache.pathOf(Stored->Id, ".pch");
  // A cache that CI restores has the same bytes under new times.
  if (const Hash Stamp = stampOf(Stored->Path); Stamp != Stored->Stamp) {
    if (!Stored->isIntact())
      return std::nullopt;
    Stored->Stamp = Stamp;
    Cache.write(Key, ".preamble", serialize(*Stored));
  }
  Store::markUsed(Stored->Path);
  return Stored;
}

std::optional<Preamble> Preambles::build(Hash Key, const Flags &Shared,
                                         ArrayRef<std::string> Headers,
                                         const Preamble *Base) const {
  SmallVector<char, 0> Bytes;
  Preamble Built = precompile(Shared, Headers, Base, Cache.folder(), Bytes);
  if (Built.Usable) {
    const StringRef Contents(Bytes.data(), Bytes.size());
    Built.Id = hashOf(Contents);
    Built.Path = Cache.pathOf(Built.Id, ".pch");
    if (!Cache.write(Built.Id, ".pch", Contents))
      return std::nullopt;
    Built.Stamp = stampOf(Built.Path);
  }
  Cache.write(Key, ".preamble", serialize(Built));
  return Built;
}

const Preamble *Preambles::getExactly(const Flags &Shared,
                                      ArrayRef<std::string> Headers,
                                      const Preamble *Base, bool Build) {
  // A layer holds the path of its base, so a cache that moves starts afresh.
  const Hash Key =
      hashAll(PreambleVersion, getClangFullVersion(), Shared.arguments(),
              Headers.vec(), Base ? Base->Path : "");
  const auto [Entry, IsNew] = Known.try_emplace(Key);
  std::optional<Preamble> &Found = Entry->second;
  if (IsNew)
    Found = load(Key, Checker);
  if (!Found && Build)
    Cache.whileLocked(Key, [&] {
      // Another process may have built it while this one waited.
      InputChecker Afresh;
      Found = load(Key, Afresh);
      if (!Found)
        Found = build(Key, Shared, Headers, Base);
    });
  if (!Found)
    return nullptr;
  Found->Base = Base;
  return &*Found;
}

bool Preambles::isAffectedBy(const Preamble &Built, const std::string &Folder) {
  const auto [Entry, IsNew] = Shadows.try_emplace({&Built, Folder}, false);
  if (!IsNew)
    return Entry->second;
  for (const std::string &Child : listFolder(Folder)) {
    const StringRef Name = llvm::sys::path::filename(Child);
    for (auto Each = llvm::lower_bound(Built.Searched, Name);
         Each != Built.Searched.end() && StringRef(*Each).starts_with(Name);
         ++Each)
      if (fs::is_regular_file(Folder + "/" + *Each))
        return Entry->second = true;
  }
  return false;
}

/// A first guess that spares most projects a second build.
static bool configuresLibraries(StringRef Macro) {
  return llvm::any_of(
      std::array{"_", "NDEBUG", "TORCH_", "C10_", "AT_", "CAFFE2_", "GLOG_",
                 "GFLAGS_"},
      [&](StringRef Prefix) { return Macro.starts_with(Prefix); });
}

const Preamble *Preambles::get(const Flags &Command, const Layers &Wanted,
                               bool Build) {
  llvm::StringSet<> Macros, Folders;
  for (const std::string &Option : Command.Macros)
    if (configuresLibraries(macroName(Option)))
      Macros.insert(macroName(Option));
  const Preamble *Built = nullptr;
  for (std::vector<std::string> Headers : Wanted) {
    llvm::erase_if(Headers, [&](const std::string &Header) {
      return Built && api::namesLibTorchHeader(Header) &&
             llvm::binary_search(Built->Searched, Header);
    });
    if (Headers.empty())
      break;
    for (const IncludeFolder &Folder : Command.Folders)
      if (Folder.Kind == IncludeFolder::Group::Builtin ||
          isStandIn(Folder.Path) || fs::exists(Folder.Path + "/ATen/ATen.h") ||
          llvm::any_of(Headers, [&](const std::string &Header) {
            return fs::exists(Folder.Path + "/" + Header);
          }))
        Folders.insert(Folder.Path);

    const Preamble *Base = Built;
    for (bool Grew = true; Grew;) {
      Flags Shared = Command;
      Shared.Forced.clear();
      Shared.OwnHeaders.clear();
      llvm::erase_if(Shared.Macros, [&](StringRef Option) {
        return !Macros.contains(macroName(Option));
      });
      llvm::erase_if(Shared.Folders, [&](const IncludeFolder &Folder) {
        return !Folders.contains(Folder.Path);
      });
      Built = getExactly(Shared, Headers, Base, Build);
      if (!Built)
        return nullptr;
      Grew = false;
      for (const std::string &Option : Command.Macros)

        if (Built->mentions(macroName(Option)))
          Grew |= Macros.insert(macroName(Option)).second;
      for (const IncludeFolder &Folder : Command.Folders)
        if (!Folders.contains(Folder.Path) && isAffectedBy(*Built, Folder.Path))
          Grew |= Folders.insert(Folder.Path).second;
    }
    if (!Built->Usable)
      break;
  }
  return Built;
}

} // namespace clang::nntidy::driver
