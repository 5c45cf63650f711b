#include "ParseOptions.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "driver/cache/Store.h"
#include "driver/project/Project.h"
#include "report/Text.h"
#include "clang/Basic/Version.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy {

namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

cl::SubCommand &doctorCommand() {
  static cl::SubCommand Command(
      "doctor", "Say what nntidy finds here, and how to mend what is missing");
  return Command;
}

static cl::opt<std::string> Target(cl::Positional,
                                   cl::desc("[PATH] [-- FLAGS]"), cl::init("."),
                                   cl::sub(doctorCommand()),
                                   cl::cat(ownOptions()));

namespace {

class Checkup {
public:
  void found(StringRef What, const Twine &How) const {
    llvm::outs() << llvm::left_justify(What, 15) << How << '\n';
  }
  void lacks(StringRef What, const Twine &How) {
    found(What, "PROBLEM: " + How);
    Healthy = false;
  }

  void examineHeaders(const driver::Flags &Command);
  void examineCache(const driver::CheckOptions &Options);
  void examineHost(StringRef Program, StringRef Plugin);

  bool Healthy = true;
};

} // namespace

static std::string firstMatch(StringRef Pattern, StringRef Text) {
  SmallVector<StringRef, 2> Groups;
  return llvm::Regex(Pattern).match(Text, &Groups) ? Groups[1].str() : "";
}

void Checkup::examineHeaders(const driver::Flags &Command) {
  if (const StringRef Folder = Command.folderWith("__stddef_size_t.h");
      Folder.empty())
    lacks("LLVM", "Clang " CLANG_VERSION_STRING
                  " has lost its own headers; install it again");
  else
    found("LLVM", CLANG_VERSION_STRING ", with its headers in " + Folder);
  if (const StringRef Folder = Command.folderWith("vector"); Folder.empty())
    lacks("C++ library", "none; " + driver::AdviceOnStandardLibrary);
  else
    found("C++ library", Folder + ", as C++" + Command.Standard);
  const StringRef Frontend = Command.folderWith("torch/torch.h");
  const auto Version = llvm::MemoryBuffer::getFile(
      Command.folderWith("torch/headeronly/version.h") +
      "/torch/headeronly/version.h");
  const auto Older = llvm::MemoryBuffer::getFile(Frontend + "/torch/version.h");
  if (Frontend.empty())
    lacks("LibTorch", "none; " + driver::AdviceOnLibTorch);
  else
    found("LibTorch",
          firstMatch("TORCH_VERSION[ \\\\\n]+\"([^\"]*)",
                     Version ? (*Version)->getBuffer()
                     : Older ? (*Older)->getBuffer()
                             : "") +
              " in " + api::libTorchRootOf(Frontend.str() + "/torch/torch.h"));
  if (const auto Runtime =
          driver::Libraries().folderFor("nntidy/module.h", Command))
    found("Runtime", *Runtime);
  else
    lacks("Runtime", "its headers are not in " + driver::ownPrefix() +
                         "/include; install nntidy again");
}

void Checkup::examineCache(const driver::CheckOptions &Options) {
  const std::string Folder = Options.CacheFolder.empty()
                                 ? driver::Store::defaultFolder()
                                 : Options.CacheFolder;
  if (llvm::Error Failure = driver::Store::open(Folder).takeError()) {
    lacks("Cache", llvm::toString(std::move(Failure)) +
                       "; every run will be slow until NNTIDY_CACHE_DIR names "
                       "a writable folder");
    return;
  }
  uint64_t Total = 0;
  for (const std::string &File : driver::listFolder(Folder))
    if (uint64_t Size = 0; !fs::file_size(File, Size))
      Total += Size;
  found("Cache", Folder + ", " + Twine(Total >> 20) + " MB");
}

void Checkup::examineHost(StringRef Program, StringRef Plugin) {
  const std::string File =
      driver::ownPrefix() + "/" NNTIDY_LIBDIR "/" + Plugin.str();
  if (!fs::exists(File)) {
    found(Program,
          "not needed; " + Plugin + " comes only with a build from source");
    return;
  }
  const std::string Wanted = std::to_string(CLANG_VERSION_MAJOR);
  const llvm::ErrorOr<std::string> Path = llvm::sys::findProgramByName(Program);
  if (!Path) {
    found(Program, "not on PATH; only " + Plugin + " needs it");
    return;
  }
  const std::string Version =
      firstMatch("version ([0-9]+)", driver::outputOf(*Path, {"--version"}));
  if (Version == Wanted)
    found(Program, *Path + " is version " + Version + ", and can load " + File);
  else
    lacks(Program, *Path + " is version " + Version + ", and " + Plugin +
                       " needs " + Wanted + "; to use that plugin, put " +
                       Program + " " + Wanted + " first on PATH");
}

int runDoctor(CompilerFlags Flags) {
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  if (!fs::exists(Target))
    return fail(Target + ": no such file or folder");
  std::string File = driver::canonical(Target);
  if (fs::is_directory(File)) {
    const std::vector<std::string> Files = driver::listSources(File).Files;
    const auto Source = llvm::find_if(Files, driver::isSourceFile);
    File = Source == Files.end() ? File + "/main.cpp" : *Source;
  }

  Checkup Report;
  Report.found("nntidy", NNTIDY_VERSION " in " + driver::ownPrefix());
  Report.found("For", report::displayPath(File));
  driver::Configuration Config =
      llvm::cantFail(driver::Configuration::create(""));
  if (llvm::Expected<const driver::Settings *> Chosen =
          Config.settingsFor(File);
      !Chosen)
    Report.lacks("Checks", llvm::toString(Chosen.takeError()));
  else if ((*Chosen)->Enabled.none())
    Report.lacks("Checks",
                 ".clang-tidy turns them all off; add torch-* to its Checks");
  else
    Report.found("Checks", Twine((*Chosen)->Enabled.count()) + " are on");

  driver::Databases Commands(Options->Database, Options->Flags);
  if (llvm::Expected<driver::Commands> Found = Commands.commandsFor(File);
      !Found)
    Report.lacks("Database", llvm::toString(Found.takeError()));
  else if (Found->Database.empty())
    Report.found("Database",
                 "none, so flags are guessed; for exact ones, configure with "
                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  else
    Report.found("Database", report::displayPath(Found->Database));

  llvm::Expected<driver::Flags> Command =
      driver::flagsFor(File, std::move(Commands));
  if (Command)
    Report.examineHeaders(*Command);
  else
    Report.lacks("Flags", llvm::toString(Command.takeError()));
  Report.examineCache(*Options);
  Report.examineHost("clang-tidy", "nntidy-clang-tidy.so");
  Report.examineHost("clang++", "nntidy-clang.so");
  return Report.Healthy ? 0 : 1;
}

} // namespace clang::nntidy
