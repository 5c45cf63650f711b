#include "driver/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string canonical(const Twine &Path, StringRef Base) {
  SmallString<256> Absolute, Real;
  Path.toVector(Absolute);
  if (!Base.empty() && path::is_relative(Absolute))
    Absolute = (Base + "/" + Absolute).str();
  if (!fs::real_path(Absolute, Real))
    return std::string(Real);
  std::ignore = fs::make_absolute(Absolute);
  path::remove_dots(Absolute, /*remove_dot_dot=*/true);
  return std::string(Absolute);
}

static bool hasExtension(StringRef Path, std::initializer_list<StringRef> Any) {
  return llvm::is_contained(Any, path::extension(Path).lower());
}

bool isSourceFile(StringRef Path) {
  return hasExtension(Path, {".cpp", ".cc", ".cxx", ".c++", ".cu"}) ||
         Path.ends_with(".C");
}

bool isHeaderFile(StringRef Path) {
  return hasExtension(Path, {".h", ".hpp", ".hh", ".hxx", ".h++", ".cuh",
                             ".inl", ".ipp", ".tpp", ".tcc", ".txx"});
}

bool isOtherDialect(StringRef Path) {
  return hasExtension(
      Path, {".cppm", ".ccm", ".cxxm", ".ixx", ".mpp", ".mm", ".hip"});
}

bool isCudaFile(StringRef Path) { return hasExtension(Path, {".cu", ".cuh"}); }

bool isWithin(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

Nearness nearness(StringRef Path, StringRef From) {
  const auto *Split =
      std::mismatch(Path.begin(), Path.end(), From.begin(), From.end()).first;
  return {std::count(Path.begin(), Split, '/'),
          -std::count(Split, Path.end(), '/')};
}

std::vector<std::string> listFolder(const Twine &Folder) {
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (fs::directory_iterator Entry(Folder, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Paths.push_back(Entry->path());
  llvm::sort(Paths);
  return Paths;
}

std::vector<std::string> pathsInVariable(const char *Name) {
  SmallVector<StringRef> Parts;
  if (const char *Value = std::getenv(Name))
    llvm::SplitString(Value, Parts, ":;");
  return {Parts.begin(), Parts.end()};
}

std::string ownPrefix() {
  return path::parent_path(
             path::parent_path(fs::getMainExecutable("", nullptr)))
      .str();
}

std::string builtWith(StringRef Part) {
  if (const auto Record = llvm::MemoryBuffer::getFile(
          ownPrefix() + "/share/nntidy/built-with.txt"))
    for (const StringRef Line : llvm::split((*Record)->getBuffer(), '\n'))
      if (const auto [Name, Path] = Line.split('='); Name == Part)
        return Path.str();
  return "";
}

std::string outputOf(StringRef Program, std::vector<StringRef> Arguments) {
  SmallString<128> Output;
  if (fs::createTemporaryFile("nntidy", "txt", Output))
    return "";
  const llvm::FileRemover Remove(Output);
  const std::optional<StringRef> Streams[] = {"", Output.str(), ""};
  Arguments.insert(Arguments.begin(), Program);
  if (llvm::sys::ExecuteAndWait(Program, Arguments, std::nullopt, Streams,
                                /*SecondsToWait=*/20) != 0)
    return "";
  const auto Printed = llvm::MemoryBuffer::getFile(Output);
  return Printed ? (*Printed)->getBuffer().rtrim().str() : "";
}

} // namespace clang::nntidy::driver
