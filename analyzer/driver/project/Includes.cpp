#include "driver/project/Includes.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/Paths.h"
#include "driver/project/CMake.h"
#include "driver/project/StandIns.h"
#include "report/Unsaved.h"
#include "clang/Basic/TokenKinds.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace scan = dependency_directives_scan;

/// Whether the file opens with `#ifndef NAME` and `#define NAME`.
static bool hasIncludeGuard(ArrayRef<scan::Directive> Directives) {
  if (!Directives.empty() && Directives.front().Kind == scan::pp_pragma_once)
    Directives = Directives.drop_front();
  return Directives.size() > 2 &&
         (Directives[0].Kind == scan::pp_ifndef ||
          Directives[0].Kind == scan::pp_if) &&
         Directives[1].Kind == scan::pp_define;
}

const IncludeScanner::Summary &
IncludeScanner::summaryOf(const std::string &File) {
  const auto [Entry, IsNew] = Summaries.try_emplace(File);
  Summary &Result = Entry->second;
  if (!IsNew)
    return Result;
  const auto Buffer = report::readSource(File);
  SmallVector<scan::Token> Tokens;
  SmallVector<scan::Directive> Directives;
  if (!Buffer || scanSourceForDependencyDirectives((*Buffer)->getBuffer(),
                                                   Tokens, Directives)) {
    Result.Opaque = true;
    return Result;
  }
  const StringRef Text = (*Buffer)->getBuffer();
  Result.MentionsTorch = api::mentionsLibTorch(Text);
  Result.Vendored = api::isVendoredLibrary(Text);
  // UTF-16 has a zero in every other byte, and no directive that can be seen.
  Result.Opaque = Text.contains('\0');
  int Depth = hasIncludeGuard(Directives) ? -1 : 0;
  for (const scan::Directive &Each : Directives) {
    Depth += llvm::is_contained({scan::pp_if, scan::pp_ifdef, scan::pp_ifndef},
                                Each.Kind);
    Depth -= Each.Kind == scan::pp_endif && Depth > 0;
    if (Each.Kind != scan::pp_include || Each.Tokens.size() < 3)
      continue;
    const StringRef Name =
        Text.substr(Each.Tokens[2].Offset, Each.Tokens[2].Length);
    if (Name.size() > 2 && (Name.front() == '<' || Name.front() == '"'))
      Result.Directives.push_back({Name.drop_front().drop_back().str(),
                                   Name.front() == '<', Depth > 0});
    else
      Result.Opaque = true;
  }
  return Result;
}

const std::string &IncludeScanner::fileAt(StringRef Folder,
                                          StringRef Spelling) {
  SmallString<256> Path(Spelling);
  if (llvm::sys::path::is_relative(Spelling))
    Path.assign({Folder, "/", Spelling});
  const auto [Entry, IsNew] = Files.try_emplace(Path);
  if (IsNew &&
      (llvm::sys::fs::is_regular_file(Path) || report::isUnsaved(Path)))
    Entry->second = canonical(Path);
  return Entry->second;
}

IncludeScanner::Found IncludeScanner::resolve(const Directive &Include,
                                              StringRef From,
                                              const Flags &Command) {
  if (!Include.Angled)
    if (const std::string &Path =
            fileAt(llvm::sys::path::parent_path(From), Include.Spelling);
        !Path.empty())
      return {Path};
  for (const IncludeFolder &Folder : Command.Folders)
    if (!Include.Angled || Folder.Kind != IncludeFolder::Group::Quoted)
      if (const std::string &Path = fileAt(Folder.Path, Include.Spelling);
          !Path.empty())
        return {Path, Folder.isSystem() || isStandIn(Folder.Path)};
  return {};
}

/// \p Spelling in the letter case of the file that it names under \p Folder.
std::optional<std::string> IncludeScanner::respell(std::string Folder,
                                                   StringRef Spelling) {
  const size_t Length = Folder.size() + 1;
  for (const StringRef Part : llvm::split(Spelling, '/')) {
    const std::string Wanted = (Folder + "/" + Part).str();
    const auto [Next, IsNew] = RealCase.try_emplace(Wanted);
    if (IsNew && llvm::sys::fs::exists(Wanted))
      Next->second = Wanted;
    else if (IsNew)
      for (const std::string &Entry : listFolder(Folder))
        if (Next->second.empty() && StringRef(Entry).equals_insensitive(Wanted))
          Next->second = Entry;
    if (Next->second.empty())
      return std::nullopt;
    Folder = Next->second;
  }
  return Folder.substr(Length);
}

/// Looks as Clang would, then in the folders that \p Missing adds, then as
/// Windows would, and last anywhere in the project. The last two change \p
/// Include.
IncludeScanner::Found IncludeScanner::find(Directive &Include, StringRef From,
                                           Flags &Command, Tree &Whole,
                                           Repair Missing) {
  const auto Look = [&](const Directive &Each) {
    Found Header = resolve(Each, From, Command);
    return Header.Path.empty() && Missing.AddFolder(Each)
               ? resolve(Each, From, Command)
               : Header;
  };
  if (Found Header = Look(Include); !Header.Path.empty())
    return Header;
  const std::string Slashed = llvm::sys::path::convert_to_slash(
      Include.Spelling, llvm::sys::path::Style::windows);
  Directive Mended = Include;
  Found Header;
  if (!Include.Angled || !Include.Conditional) {
    std::optional<std::string> Spelling;
    if (!Include.Angled)
      Spelling = respell(llvm::sys::path::parent_path(From).str(), Slashed);
    for (const IncludeFolder &Folder : Command.Folders)
      if (!Spelling && Folder.Kind != IncludeFolder::Group::Builtin)
        Spelling = respell(Folder.Path, Slashed);
    if (!Spelling)
      Spelling = Whole.respell(Slashed);
    Mended.Spelling = Spelling.value_or(Slashed);
    Header = Look(Mended);
  }
  // An alias adds no folder, which could hide a system header.
  if (Header.Path.empty() &&
      !StringRef(Slashed).ends_with(api::GeneratedSuffix))
    if (const std::optional<std::string> File = Whole.fileFor(Slashed, From);
        File && (Missing.Guesses || !headerMadeFrom(*File).empty())) {
      Mended.Spelling = *File;
      Header = resolve(Mended, From, Command);
    }
  if (!Header.Path.empty()) {
    Command.Respelled.try_emplace(Include.Angled ? "<" + Include.Spelling + ">"
                                                 : '"' + Include.Spelling + '"',
                                  Mended.Spelling);
    Include = Mended;
  }
  return Header;
}

/// Whether \p Header is the project's, and uses LibTorch itself or through
/// others that are. A vendored Eigen does not, and stays a library.
bool IncludeScanner::usesLibTorch(const std::string &Header,
                                  const Flags &Command, Tree &Whole) {
  llvm::StringSet<> Seen;
  for (std::vector<std::string> Pending{Header}; !Pending.empty();) {
    const std::string Next = std::move(Pending.back());
    Pending.pop_back();
    if (const auto Known = UsesLibTorch.find(Next);
        Known != UsesLibTorch.end()) {
      if (Known->second)
        return UsesLibTorch[Header] = true;
      continue;
    }
    if (!Whole.owns(Next) || isStandIn(Next) || !Seen.insert(Next).second)
      continue;
    const Summary &Contents = summaryOf(Next);
    if (Contents.MentionsTorch ||
        llvm::any_of(Contents.Directives, [](const Directive &Each) {
          return api::namesLibTorchHeader(Each.Spelling);
        }))
      return UsesLibTorch[Header] = true;
    for (const Directive &Each : Contents.Directives)
      Pending.push_back(resolve(Each, Next, Command).Path);
  }
  for (const StringRef Each : Seen.keys())
    UsesLibTorch[Each] = false;
  return false;
}

static bool needsCuda(StringRef Spelling) {
  return Spelling.starts_with("c10/cuda/") ||
         Spelling.starts_with("ATen/cuda/") || Spelling.starts_with("cuda_") ||
         Spelling == "cuda.h";
}

static bool needsPython(StringRef Spelling) {
  return Spelling.starts_with("pybind11/") ||
         llvm::is_contained({"torch/extension.h", "torch/python.h",
                             "torch/csrc/utils/pybind.h"},
                            Spelling);
}

/// A header such as `data_parallel.h` needs CUDA's without saying so in its
/// name. The umbrellas need none, and would take long to follow.
void IncludeScanner::addNeedsOf(const Directive &LibTorch, const Flags &Command,
                                Includes &Into) {
  llvm::StringSet<> Seen{"torch/torch.h", "torch/all.h", "torch/script.h",
                         "torch/nn.h", "torch/types.h"};
  for (std::vector<Directive> Pending{LibTorch}; !Pending.empty();) {
    const Directive Next = std::move(Pending.back());
    Pending.pop_back();
    Into.NeedsCuda |= needsCuda(Next.Spelling);
    if (!StringRef(Next.Spelling).starts_with("torch/") ||
        needsPython(Next.Spelling) || !Seen.insert(Next.Spelling).second)
      continue;
    llvm::copy_if(summaryOf(resolve(Next, "", Command).Path).Directives,
                  std::back_inserter(Pending),
                  [](const Directive &Each) { return Each.Angled; });
  }
}

Includes IncludeScanner::scan(const std::string &File, Flags &Command,
                              Tree &Whole, Repair Missing) {
  struct Step {
    Directive Include;
    std::string From;
  };
  Includes Result;
  llvm::StringSet<> Seen{File};
  std::vector<Step> Pending;
  const auto Enter = [&](const std::string &Path, bool Conditional) {
    const Summary &Contents = summaryOf(Path);
    Result.MayUseLibTorch |= Contents.MentionsTorch || Contents.Opaque;
    for (const Directive &Include : llvm::reverse(Contents.Directives)) {
      Pending.push_back({Include, Path});
      Pending.back().Include.Conditional |= Conditional;
    }
  };
  const auto AddOnce = [](std::vector<std::string> &List,
                          const std::string &Spelling) {
    if (!llvm::is_contained(List, Spelling))
      List.push_back(Spelling);
  };
  Enter(File, false);
  for (const std::string &Header : llvm::reverse(Command.Forced))
    Pending.push_back({{Header, false, false}, File});

  while (!Pending.empty()) {
    auto [Include, From] = std::move(Pending.back());
    Pending.pop_back();
    Found Header = find(Include, From, Command, Whole, Missing);
    // A project may have a `cuda_utils.h` of its own.
    Result.NeedsCuda |= needsCuda(Include.Spelling) && !Whole.owns(Header.Path);
    Result.NeedsPython |= needsPython(Include.Spelling);
    if (Header.Path.empty()) {
      Result.MayUseLibTorch |= api::namesLibTorchHeader(Include.Spelling);
      if (!Include.Conditional)
        AddOnce(Result.Missing, Include.Spelling);
      continue;
    }
    const auto [Known, IsNew] = InLibTorch.try_emplace(Header.Path);
    if (IsNew)
      Known->second = !api::libTorchRootOf(Header.Path).empty();
    if (Known->second) {
      Result.MayUseLibTorch = true;
      if (!llvm::is_contained(Result.LibTorch, Include.Spelling)) {
        Result.LibTorch.push_back(Include.Spelling);
        addNeedsOf(Include, Command, Result);
      }
    }
    bool IsHeavy = namesHeavyLibrary(Include.Spelling);
    if (!Known->second && (IsHeavy || Header.IsSystem) &&
        !api::isRuntimeHeader(Header.Path) &&
        usesLibTorch(Header.Path, Command, Whole)) {
      Command.OwnHeaders.insert(Include.Spelling);
      IsHeavy = Header.IsSystem = false;
    }
    if (Known->second || IsHeavy) {
      if (!Include.Conditional)
        AddOnce(Result.Heavy, Include.Spelling);
    } else if (api::isRuntimeHeader(Header.Path)) {
      if (Seen.insert(Header.Path).second)
        Enter(Header.Path, Include.Conditional);
    } else if (Header.IsSystem) {
      Result.MayUseLibTorch |= StringRef(Include.Spelling).contains("torch");
    } else if (summaryOf(Header.Path).Vendored) {
      if (!Include.Conditional)
        AddOnce(Result.Heavy, Header.Path);
    } else if (Seen.insert(Header.Path).second) {
      Result.Headers.push_back(Header.Path);
      Enter(Header.Path, Include.Conditional);
    }
  }
  return Result;
}

} // namespace clang::nntidy::driver
