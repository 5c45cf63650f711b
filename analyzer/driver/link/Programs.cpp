#include "driver/link/Programs.h"

#include "checks/Catalogue.h"
#include "driver/Paths.h"
#include "driver/link/Linker.h"
#include "driver/project/CMake.h"
#include "report/Unsaved.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

report::Omission leftAlone(const std::string &File, const Twine &Why) {
  return {File, 0, report::Omission::Cause::Unlinked,
          ("is analysed apart from its program: " + Why).str()};
}

/// A macro or forced header that not all sources have is left to each.
static void addFlags(const Flags &Own, Flags &Joint) {
  for (const IncludeFolder &Folder : Own.Folders)
    Joint.addFolder(Folder.Kind, Folder.Path);
  llvm::erase_if(Joint.Macros, [&](const std::string &Option) {
    return !llvm::is_contained(Own.Macros, Option);
  });
  Joint.Forced.clear();
  Joint.OwnHeaders.insert(Own.OwnHeaders.begin(), Own.OwnHeaders.end());
  Joint.Respelled.insert(Own.Respelled.begin(), Own.Respelled.end());
}

Job jointJob(std::vector<Job> Sources) {
  if (Sources.size() == 1)
    return std::move(Sources.front());
  Job Joint = Sources.back();
  llvm::SetVector<StringRef> Headers, LibTorch, Heavy;
  for (const Job &Each : Sources) {
    addFlags(Each.Command, Joint.Command);
    Joint.Checks |= Each.Checks;
    Headers.insert(Each.File);
    Headers.insert(Each.Reaches.Headers.begin(), Each.Reaches.Headers.end());
    LibTorch.insert(Each.Reaches.LibTorch.begin(), Each.Reaches.LibTorch.end());
    Heavy.insert(Each.Reaches.Heavy.begin(), Each.Reaches.Heavy.end());
  }
  Joint.Reaches.Headers = {Headers.begin(), Headers.end()};
  Joint.Reaches.LibTorch = {LibTorch.begin(), LibTorch.end()};
  Joint.Reaches.Heavy = {Heavy.begin(), Heavy.end()};
  // Each source's own configuration is applied to the findings.
  std::string Globs = "-*";
  for (const auto [Index, Name] : llvm::enumerate(checks::checkNames()))
    if (Joint.Checks.test(Index))
      Globs += "," + Name.str();
  Joint.Options.Checks = Globs;
  Joint.Options.HeaderFilterRegex = ".*";
  Joint.Options.ExcludeHeaderFilterRegex.reset();
  Joint.Members = std::move(Sources);
  return Joint;
}

const Symbols &Programs::symbolsOf(const std::string &File) {
  const auto [Entry, IsNew] = Known.try_emplace(File);
  if (IsNew)
    if (const auto Buffer = report::readSource(File))
      Entry->second = symbolsIn((*Buffer)->getBuffer());
  return Entry->second;
}

/// Without a database, the sources that one CMake command names count as one
/// target.
std::vector<Hash> Programs::targetsOf(const Job &Source) {
  const StringRef Root = Files.treeOf(Source.File).root();
  for (StringRef Up = path::parent_path(Source.File);
       !Up.empty() && isWithin(Up, Root) && Described.insert(Up).second;
       Up = path::parent_path(Up))
    for (const auto &[Name, Words] :
         cmakeCommandsIn(Up, *llvm::vfs::getRealFileSystem()))
      for (StringRef Word : Words)
        if (isSourceFile(Word)) {
          if (Word.starts_with("${"))
            Word = Word.split("}/").second;
          Listed[canonical(Word, Up)].push_back(hashAll(Up.str(), Words[0]));
        }
  if (Source.Command.Targets.empty())
    return Listed.lookup(Source.File);
  std::vector<Hash> Targets;
  llvm::transform(Source.Command.Targets, std::back_inserter(Targets), hashOf);
  return Targets;
}

/// Trouble in a file that was not asked for is not this run's.
static std::vector<Job> jobsOrNone(Project &Files, const std::string &File) {
  return llvm::expectedToOptional(Files.jobsFor(File))
      .value_or(std::vector<Job>());
}

void Programs::addNeighbours(ArrayRef<std::string> Places) {
  llvm::StringSet<> Seen, Folders;
  for (const Job &Each : All)
    Seen.insert(canonical(Each.File));
  for (const std::string &Place : Places) {
    Tree &Whole = Files.treeOf(Place);
    const StringRef Folder = path::parent_path(Place);
    if (Folders.contains(Whole.root()) || Folders.contains(Folder))
      continue;
    const bool IsProject = Whole.isProject();
    Folders.insert(IsProject ? Whole.root() : Folder);
    for (const std::string &File :
         IsProject ? Whole.files().vec() : listFolder(Folder)) {
      if (!isSourceFile(File) || !llvm::sys::fs::is_regular_file(File) ||
          !Seen.insert(canonical(File)).second)
        continue;
      if (!Skipped.whySkipped(File, Whole.root()).empty()) {
        Unread.push_back(File);
        continue;
      }
      for (Job &Each : jobsOrNone(Files, File))
        All.emplace_back(std::move(Each)).IsAskedFor = false;
    }
  }
}

void Programs::emit(std::vector<Job> Sources, std::vector<Job> &Into) {
  Job Joint = jointJob(std::exchange(Sources, {}));
  for (Job &Each : Joint.Members) {
    // No `#include` can name a path with a quote or a line end.
    if (StringRef(Each.File).find_first_of("\"\n") == StringRef::npos &&
        Files.findsSameHeaders(Each, Joint.Command)) {
      Sources.push_back(std::move(Each));
      continue;
    }
    Run.Omissions.push_back(leftAlone(
        Each.File, "it or its headers cannot be included beside the others"));
    Into.push_back(std::move(Each));
  }
  if (Joint.Members.empty())
    Into.push_back(std::move(Joint));
  else if (!Sources.empty())
    Into.push_back(jointJob(std::move(Sources)));
}

std::vector<Job> Programs::around(std::vector<Job> Asked,
                                  ArrayRef<std::string> Headers) {
  All = std::move(Asked);
  std::vector<std::string> Places = Headers;
  for (const Job &Each : All)
    Places.push_back(Each.File);
  addNeighbours(Places);
  if (All.size() == 1 && All.front().IsAskedFor)
    return All;
  llvm::stable_sort(All,
                    [](const Job &A, const Job &B) { return A.File < B.File; });
  std::vector<Object> Objects;
  Objects.reserve(All.size());
  for (const Job &Each : All)
    Objects.push_back({&Each, targetsOf(Each)});
  const auto Read = [&](const std::string &File) -> const Symbols & {
    return symbolsOf(File);
  };

  std::vector<Job> Jobs;
  std::set<std::vector<size_t>> Done;
  const Linker Links(Objects, Read);
  for (std::vector<size_t> &List : Links.link()) {
    // A source without LibTorch matters only for the order of its calls.
    List = Links.withCallers(std::move(List), [&](size_t Id) {
      return All[Id].Reaches.MayUseLibTorch || All[Id].IsNamed;
    });
    if (List.empty() || !Done.insert(List).second)
      continue;
    const auto IsAskedFor = [&](size_t Id) {
      return All[Id].IsAskedFor ||
             (List.size() > 1 &&
              llvm::any_of(All[Id].Reaches.Headers, [&](StringRef Header) {
                return llvm::binary_search(Headers, Header);
              }));
    };
    if (llvm::none_of(List, IsAskedFor)) {
      Others.push_back(std::move(List));
      continue;
    }
    std::vector<Job> Sources;
    for (const size_t Id : List)
      Sources.emplace_back(All[Id]).IsAskedFor = IsAskedFor(Id);
    emit(std::move(Sources), Jobs);
  }
  return Jobs;
}

std::set<std::string> Programs::filesOf(ArrayRef<size_t> List) const {
  std::set<std::string> Read;
  for (const size_t Id : List) {
    Read.insert(All[Id].File);
    // A source that is only included does not choose this program, so it must
    // not leave its findings to it.
    llvm::copy_if(All[Id].Reaches.Headers, std::inserter(Read, Read.end()),
                  [](StringRef File) { return !isSourceFile(File); });
  }
  return Read;
}

std::vector<Job>
Programs::othersThatRead(const llvm::StringSet<> &Wanted) const {
  std::vector<Job> Jobs;
  for (const std::vector<size_t> &List : Others)
    if (llvm::any_of(filesOf(List),
                     [&](StringRef File) { return Wanted.contains(File); })) {
      std::vector<Job> Sources;
      Sources.reserve(List.size());
      for (const size_t Id : List)
        Sources.push_back(All[Id]);
      Jobs.push_back(jointJob(std::move(Sources)));
    }
  return Jobs;
}

/// Other people's code has functions of any name, so it must also include one
/// of the program's own headers.
bool Programs::isCalledBySkipped(StringRef Name, const Outcome &Here) {
  const auto [Entry, IsNew] = Naming.try_emplace(Name);
  if (IsNew)
    for (const std::string &File : Unread)
      if (const auto Text = report::readSource(File);
          Text && (*Text)->getBuffer().contains(Name) &&
          symbolsOf(File).mentions(handleOf(Name)))
        llvm::move(jobsOrNone(Files, File), std::back_inserter(Entry->second));
  return llvm::any_of(Entry->second, [&](const Job &Caller) {
    const StringRef Root = Files.treeOf(Caller.File).root();
    return llvm::any_of(Caller.Reaches.Headers, [&](StringRef Header) {
      return llvm::is_contained(Here.Headers, Header) &&
             Skipped.whySkipped(Header, Root).empty();
    });
  });
}

bool Programs::mayCall(const Function &Uncalled, const Outcome &Here) {
  return isCalledBySkipped(Uncalled.Name, Here) ||
         llvm::any_of(Others, [&](ArrayRef<size_t> List) {
           const std::set<std::string> Read = filesOf(List);
           return Read.contains(Uncalled.File) &&
                  llvm::any_of(Read, [&](const std::string &File) {
                    return !llvm::is_contained(Here.Headers, File) &&
                           symbolsOf(File).mentions(handleOf(Uncalled.Name));
                  });
         });
}

} // namespace clang::nntidy::driver
