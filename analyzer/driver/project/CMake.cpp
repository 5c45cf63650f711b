#include "driver/project/CMake.h"

#include "driver/Paths.h"
#include "driver/cache/Inputs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

std::vector<CMakeCommand> cmakeCommandsIn(StringRef Folder,
                                          llvm::vfs::FileSystem &Files) {
  const auto Buffer = Files.getBufferForFile(Folder + "/CMakeLists.txt");
  StringRef Rest = Buffer ? (*Buffer)->getBuffer() : "";
  Rest.consume_front("\xEF\xBB\xBF");
  std::vector<CMakeCommand> Commands;
  StringRef Word;
  for (unsigned Depth = 0; !(Rest = Rest.ltrim()).empty();) {
    if (Rest.consume_front("#")) {
      Rest = Rest.split(Rest.starts_with("[[") ? "]]" : "\n").second;
    } else if (Rest.consume_front("(")) {
      if (Depth++ == 0)
        Commands.push_back({Word.lower(), {}});
    } else if (Rest.consume_front(")")) {
      Depth -= Depth > 0;
    } else {
      if (Rest.consume_front("\"")) {
        std::tie(Word, Rest) = Rest.split('"');
      } else {
        Word = Rest.take_front(Rest.find_first_of(" \t\r\n()\"#"));
        Rest = Rest.drop_front(Word.size());
      }
      if (Depth > 0)
        Commands.back().Words.push_back(Word.str());
    }
  }
  return Commands;
}

StringRef headerMadeFrom(StringRef Path) {
  const bool IsInput = Path.consume_back(".in");
  return (Path.consume_back(".cmake") || IsInput) && isHeaderFile(Path) ? Path
                                                                        : "";
}

using Variables = llvm::StringMap<std::string>;

/// A variable that is set in several ways depends on the machine, and has no
/// default.
static Variables defaultsFor(StringRef Template, llvm::vfs::FileSystem &Files) {
  Variables Options, Set;
  for (StringRef Up = path::parent_path(Template); !Up.empty();
       Up = path::parent_path(Up)) {
    for (const auto &[Name, Words] : cmakeCommandsIn(Up, Files))
      if (Name == "option" && !Words.empty())
        Options.try_emplace(Words[0], Words.size() > 2 ? Words[2] : "OFF");
      else if (Name == "set" && Words.size() > 1)
        if (auto [Known, IsNew] = Set.try_emplace(Words[0], Words[1]);
            Known->second != Words[1])
          Known->second.clear();
    if (Files.exists(Up + "/.git"))
      break;
  }
  for (const auto &[Name, Value] : Set)
    if (!Value.empty() && !StringRef(Value).contains('$'))
      Options.try_emplace(Name, Value);
  return Options;
}

static bool isOn(StringRef Name, const Variables &Known) {
  // Whatever the default, LibTorch is there.
  return Name.ends_with_insensitive("torch") ||
         !llvm::is_contained<std::initializer_list<StringRef>>(
             {"", "0", "off", "no", "false", "n"},
             StringRef(Known.lookup(Name)).lower());
}

static std::string configured(StringRef Template, const Variables &Known) {
  const llvm::Regex Switch("#[ \t]*cmakedefine(01)?[ \t]+([A-Za-z0-9_]+)(.*)");
  const llvm::Regex Variable("@([A-Za-z0-9_]+)@|\\$\\{([A-Za-z0-9_]+)}");
  std::string Text;
  for (const StringRef Written : llvm::split(Template, '\n')) {
    std::string Line = Written.str();
    SmallVector<StringRef, 4> Parts;
    if (Switch.match(Written, &Parts)) {
      const bool On = isOn(Parts[2], Known);
      const StringRef Value = Parts[1].empty() ? Parts[3] : On ? " 1" : " 0";
      Line =
          On || !Parts[1].empty() ? ("#define " + Parts[2] + Value).str() : "";
    }
    StringRef Rest = Line;
    for (; Variable.match(Rest, &Parts);
         Rest = Rest.drop_front(Parts[0].end() - Rest.begin())) {
      const auto Value = Known.find(Parts[1].empty() ? Parts[2] : Parts[1]);
      Text.append(Rest.begin(), Parts[0].begin());
      Text += Value == Known.end() ? "0" : Value->second;
    }
    Text += (Rest + "\n").str();
  }
  return Text;
}

namespace {

class ConfiguredFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override {
    const std::string Name = Path.str();
    if (headerMadeFrom(Name).empty())
      return ProxyFileSystem::openFileForRead(Name);
    const auto Status = status(Name);
    const auto Buffer = getUnderlyingFS().getBufferForFile(Name);
    if (!Status || !Buffer)
      return Status ? Buffer.getError() : Status.getError();
    return fileInMemory(*Status,
                        llvm::MemoryBuffer::getMemBufferCopy(
                            configured((*Buffer)->getBuffer(),
                                       defaultsFor(Name, getUnderlyingFS())),
                            Name));
  }
};

} // namespace

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withConfiguredHeaders(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files) {
  return llvm::makeIntrusiveRefCnt<ConfiguredFileSystem>(std::move(Files));
}

} // namespace clang::nntidy::driver
