#include "driver/project/Toolchain.h"

#include "driver/Paths.h"
#include "driver/project/Invocation.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Toolchains::Toolchains()
    : FromCPath(pathsInVariable("CPATH")),
      FromCxxPath(pathsInVariable("CPLUS_INCLUDE_PATH")) {
  ::unsetenv("CPATH");
  ::unsetenv("CPLUS_INCLUDE_PATH");
}

std::string resourceFolder() { return ownPrefix() + "/share/nntidy/clang"; }

/// The options that point Clang at the GCC whose program is \p Compiler.
static std::vector<std::string> gccOptions(StringRef Compiler) {
  const StringRef Name = path::filename(Compiler);
  const StringRef Prefix = path::parent_path(path::parent_path(Compiler));
  llvm::VersionTuple Wanted, Best;
  std::ignore = Wanted.tryParse(Name.rsplit('-').second);
  std::vector<std::string> Options;
  for (const char *Library : {"/lib/gcc", "/lib64/gcc"})
    for (const std::string &Target : listFolder(Prefix + Library)) {
      const StringRef Triple = path::filename(Target);
      // Cross compilers share the prefix, and have the target in their names.
      if (Name.count('-') > 1 && !Name.starts_with(Triple))
        continue;
      for (const std::string &Folder : listFolder(Target)) {
        llvm::VersionTuple Version;
        if (Version.tryParse(path::filename(Folder)) || Version <= Best ||
            (!Wanted.empty() && Wanted.getMajor() != Version.getMajor()))
          continue;
        Best = Version;
        Options = {"--gcc-install-dir=" + Folder};
        if (const std::string Root = (Prefix + "/" + Triple + "/sysroot").str();
            fs::is_directory(Root))
          Options.push_back("--sysroot=" + Root);
      }
    }
  return Options;
}

/// Empty unless \p Compiler is a GCC. One that is not on this machine may still
/// have its version in its name.
static llvm::VersionTuple gccVersionOf(StringRef Compiler) {
  if (Compiler.empty())
    return {};
  const llvm::ErrorOr<std::string> Found =
      llvm::sys::findProgramByName(Compiler);
  const std::string Program = Found ? canonical(*Found) : Compiler.str();
  const StringRef Name = path::filename(Program);
  llvm::VersionTuple Version;
  if (Name.contains("clang") || (!Name.contains("++") && !Name.contains("gcc")))
    return Version;
  const std::vector<std::string> Options =
      Found ? gccOptions(Program) : std::vector<std::string>();
  std::ignore =
      Version.tryParse(Options.empty() ? Name.rsplit('-').second
                                       : path::filename(Options.front()));
  return Version;
}

static std::vector<std::string> foldersOf(StringRef Compiler,
                                          ArrayRef<std::string> Given) {
  const llvm::ErrorOr<std::string> Found =
      llvm::sys::findProgramByName(Compiler);
  if (!Found || !fs::exists(*Found))
    return {};
  const std::string Program = canonical(*Found);
  std::vector<std::string> Words{Program,         "--driver-mode=g++",
                                 "-resource-dir", resourceFolder(),
                                 "-fsyntax-only", "-x",
                                 "c++",           "/dev/null"};
  const StringRef Name = path::filename(Program);
  if (!Name.contains("clang")) {
    const std::vector<std::string> Options = gccOptions(Program);
    if (Options.empty() || (!Name.contains("++") && !Name.contains("gcc")))
      return {};
    Words.emplace_back("--no-default-config");
    llvm::append_range(Words, Options);
  }
  llvm::append_range(Words, Given);

  IgnoringDiagConsumer Quiet;
  const std::unique_ptr<CompilerInvocation> Invocation =
      invocationFor(Words, llvm::vfs::getRealFileSystem(), Quiet);
  std::vector<std::string> Folders;
  if (Invocation)
    for (const auto &Entry : Invocation->getHeaderSearchOpts().UserEntries)
      if (fs::is_directory(Entry.Path))
        Folders.push_back(canonical(Entry.Path));
  return Folders;
}

void Toolchains::complete(Flags &Command) {
  for (const std::string &Folder : FromCPath)
    Command.addFolder(IncludeFolder::Group::Angled, canonical(Folder));
  for (const std::string &Folder : FromCxxPath)
    Command.addFolder(IncludeFolder::Group::System, canonical(Folder));

  const auto [Version, IsUnknown] = Versions.try_emplace(Command.Compiler);
  if (IsUnknown)
    Version->second = gccVersionOf(Command.Compiler);
  Command.Gcc = Version->second;

  const auto [Entry, IsNew] = Known.try_emplace(
      Command.Compiler + "\n" + llvm::join(Command.Toolchain, "\n"));
  const bool BringsItsOwn =
      llvm::any_of(Command.Toolchain, [](StringRef Option) {
        return Option.starts_with("-nostdinc");
      });
  if (IsNew)
    for (const std::string &Compiler : std::initializer_list<std::string>{
             Command.Compiler, llvm::sys::Process::GetEnv("CXX").value_or(""),
             "c++", ownPrefix() + "/bin/clang++", "g++", "clang++",
             builtWith("compiler")}) {
      if (Compiler.empty())
        continue;
      Entry->second = foldersOf(Compiler, Command.Toolchain);
      if (llvm::any_of(Entry->second, [&](const std::string &Folder) {
            return BringsItsOwn || fs::exists(Folder + "/vector");
          }))
        break;
    }
  for (const std::string &Folder : Entry->second)
    Command.addFolder(IncludeFolder::Group::Builtin, Folder);
}

} // namespace clang::nntidy::driver
