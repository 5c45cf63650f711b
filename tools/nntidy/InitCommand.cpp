#include "Commands.h"
#include "Yaml.h"

#include "checks/Catalogue.h"
#include "driver/Paths.h"
#include "report/Files.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy {

namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

cl::SubCommand &initCommand() {
  static cl::SubCommand Command(
      "init", "Add nntidy to .clang-tidy, .clangd and .pre-commit-config.yaml");
  return Command;
}

static cl::opt<std::string> Folder(cl::Positional, cl::desc("[FOLDER]"),
                                   cl::init("."), cl::sub(initCommand()),
                                   cl::cat(ownOptions()));

constexpr StringRef Hooks = R"(- repo: local
  hooks:
    - id: nntidy-gen
      name: nntidy gen
      entry: nntidy gen --hook
      language: system
      types_or: [c++, cuda]
      require_serial: true
    - id: nntidy-check
      name: nntidy check
      entry: nntidy check --hook
      language: system
      types_or: [c++, cuda]
      require_serial: true
)";

static llvm::Expected<std::string> tidyWithChecks(StringRef Text,
                                                  StringRef Root) {
  // A new file would otherwise hide the one that applies now.
  if (Text.empty())
    for (StringRef Up = llvm::sys::path::parent_path(Root); !Up.empty();
         Up = llvm::sys::path::parent_path(Up))
      if (fs::exists(Up + "/.clang-tidy"))
        return withChecks("InheritParentConfig: true\n", checks::DefaultChecks);
  return withChecks(Text, checks::DefaultChecks);
}

static llvm::Expected<std::string> clangdWithChecks(StringRef Text, StringRef) {
  const std::string Lines =
      "# For nntidy-clangd.\nDiagnostics:\n  ClangTidy:\n    "
      "FastCheckFilter: Loose\n";
  return withLines(Text, (Text.trim().empty() ? "" : "---\n") + Lines);
}

int runInit() {
  if (!fs::is_directory(Folder))
    return fail(Folder + " is not a folder");
  const std::string Root = driver::canonical(Folder);
  struct Step {
    StringRef Name;
    /// It is set up if it has this outside a comment.
    StringRef Sign;
    llvm::Expected<std::string> (*Extend)(StringRef Text, StringRef Root);
  };
  const Step Steps[] = {
      {".clang-tidy", "torch-*", tidyWithChecks},
      {".clangd", "FastCheckFilter", clangdWithChecks},
      {".pre-commit-config.yaml", "nntidy-check",
       [](StringRef Text, StringRef) { return withRepo(Text, Hooks); }}};

  std::vector<report::FileText> Writes;
  std::string Done;
  for (const Step &Each : Steps) {
    const std::string Path = (Root + "/" + Each.Name).str();
    const auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer && fs::exists(Path))
      return fail(llvm::createFileError(Path, Buffer.getError()));
    const StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
    const auto Lines = llvm::split(Text, '\n');
    if (std::any_of(Lines.begin(), Lines.end(), [&](StringRef Line) {
          return Line.split('#').first.contains(Each.Sign);
        })) {
      llvm::outs() << report::displayPath(Path) << " is set up already\n";
      continue;
    }
    llvm::Expected<std::string> Extended = Each.Extend(Text, Root);
    if (!Extended)
      return fail(
          "nothing was written, because " + report::displayPath(Path) +
          " cannot be extended: " + llvm::toString(Extended.takeError()));
    Writes.push_back({Path, std::move(*Extended)});
    Done += report::displayPath(Path) +
            (Buffer ? " was extended\n" : " was written\n");
  }
  if (llvm::Error Failure = report::writeFiles(Writes))
    return fail(std::move(Failure));
  llvm::outs()
      << Done
      << "Next: run 'nntidy check' and 'pre-commit install', and have "
         "your editor start nntidy-clangd, which has an archive of its own.\n";
  return 0;
}

} // namespace clang::nntidy
