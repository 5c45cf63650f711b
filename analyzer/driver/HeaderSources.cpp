// Finds the sources through which a header is checked.
#include "driver/Planner.h"

#include "driver/Paths.h"
#include "report/Unsaved.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;

/// The names that stand in \p Text as `Name::Name` or `Name<...>::Name`.
static llvm::StringSet<> constructorsIn(StringRef Text) {
  const auto InName = [](char C) { return isAsciiIdentifierContinue(C); };
  llvm::StringSet<> Names;
  for (size_t At = Text.find("::"); At != StringRef::npos;
       At = Text.find("::", At + 2)) {
    const StringRef Name = Text.drop_front(At + 2).ltrim().take_while(InName);
    StringRef Before = Text.take_front(At).rtrim();
    if (Before.ends_with(">"))
      Before = Before.rsplit('<').first;
    if (!Name.empty() && Before.ends_with(Name))
      Names.insert(Name);
  }
  return Names;
}

llvm::Expected<ArrayRef<Job>>
Planner::jobsOfBystander(const std::string &Source) {
  const auto [Planned, IsNew] = BystanderJobs.try_emplace(Source);
  if (IsNew)
    if (llvm::Error Failure = Files.jobsFor(Source).moveInto(Planned->second)) {
      BystanderJobs.erase(Planned);
      return Failure;
    }
  return Planned->second;
}

/// The files that define constructors of \p Header's classes, or share its
/// name.
std::vector<std::string> Planner::definersOf(const std::string &Header,
                                             Tree &Whole) {
  const std::string Text = report::textOf(Header);
  std::vector<std::string> Definers;
  for (const std::string &File : Whole.files()) {
    const auto [Defined, IsNew] = Constructors.try_emplace(File);
    if (IsNew)
      Defined->second = constructorsIn(report::textOf(File));
    if (path::stem(File) == path::stem(Header) ||
        llvm::any_of(Defined->second.keys(), [&](StringRef Class) {
          return StringRef(Text).contains(Class);
        }))
      Definers.push_back(canonical(File));
  }
  return Definers;
}

/// Makes sure that for \p Header itself, and for each file with its
/// constructors, some job reads both with the checks that the header is to get.
llvm::Error Planner::addSourcesFor(const Target &Header,
                                   std::vector<Job> &Jobs) {
  Tree &Whole = Files.treeOf(Header.File);
  const auto [Others, IsNew] = Bystanders.try_emplace(&Whole);
  if (IsNew)
    for (const std::string &File : Whole.files())
      if (isSourceFile(File) && !Targets.contains(canonical(File)) &&
          !Excluded.contains(canonical(File)))
        Others->second.push_back(File);
  if (Others->second.empty())
    return llvm::Error::success();

  const std::string Path = canonical(Header.File);
  std::vector<std::string> Definers = definersOf(Path, Whole);
  llvm::erase(Definers, Path);
  Definers.push_back(Path);
  for (const std::string &Definer : Definers) {
    const auto Serves = [&](const Job &Each) {
      return llvm::is_contained(Each.Reaches.Headers, Path) &&
             (Each.File == Definer ||
              llvm::is_contained(Each.Reaches.Headers, Definer)) &&
             ((Header.Named && !Options.SkipsUnrelated) ||
              Each.Reaches.MayUseLibTorch) &&
             Each.runsAll(Header.Checks);
    };
    if (llvm::any_of(Jobs, Serves))
      continue;
    for (const std::string &Source :
         isSourceFile(Definer) ? ArrayRef(Definer) : ArrayRef(Others->second)) {
      llvm::Expected<ArrayRef<Job>> Found = jobsOfBystander(Source);
      if (!Found && Source == Definer && path::stem(Source) != path::stem(Path))
        return Found.takeError();
      // Trouble in a file that is only being searched is not the header's.
      if (!Found) {
        llvm::consumeError(Found.takeError());
        continue;
      }
      if (const auto *Chosen = llvm::find_if(*Found, Serves);
          Chosen != Found->end()) {
        Jobs.emplace_back(*Chosen).Options.HeaderFilterRegex = ".*";
        break;
      }
    }
  }
  return llvm::Error::success();
}

} // namespace clang::nntidy::driver
