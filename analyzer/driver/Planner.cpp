#include "driver/Planner.h"

#include "driver/Paths.h"
#include "report/Unsaved.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

void Planner::add(Target New, StringRef WhySkipped) {
  std::string Path = canonical(New.File);
  if (!WhySkipped.empty())
    Excluded.try_emplace(std::move(Path), WhySkipped);
  else if (New.Named)
    Targets.insert_or_assign(std::move(Path), std::move(New));
  else
    Targets.try_emplace(std::move(Path), std::move(New));
}

llvm::Error Planner::collect(const std::string &Path) {
  fs::file_status Status;
  const bool IsInput = report::isUnsaved(Path);
  if (const std::error_code Failure = fs::status(Path, Status);
      Failure && !IsInput) {
    Run.Problems.push_back(
        {Path.empty() ? "''" : canonical(Path), Failure.message(), {}});
  } else if (IsInput || fs::is_regular_file(Status)) {
    // Quoted includes start from where a link lies, and not from its target.
    const std::string File =
        (canonical(path::has_parent_path(Path) ? path::parent_path(Path)
                                               : ".") +
         "/" + path::filename(Path))
            .str();
    add({File, /*Named=*/true},
        Options.SkipsUnrelated
            ? Skipped.whyExcluded(File, Files.treeOf(File).root())
            : "");
  } else if (!fs::is_directory(Status)) {
    Run.Problems.push_back(
        {canonical(Path), "not a regular file or a folder", {}});
  } else {
    const std::string Named = canonical(Path);
    const Listing Found = listSources(Named, /*Explain=*/true);
    if (Found.TooLarge)
      return llvm::createStringError(
          Path + " holds more than " + Twine(Listing::MaxEntries) +
          " entries; name the folders with the sources");
    for (const std::string &Folder : Found.Unreadable)
      Run.Problems.push_back({Folder, "cannot be read", {}});
    for (const auto &[Left, Reason] : Found.LeftOut)
      Run.Omissions.push_back(
          {Left, 0, report::Omission::Cause::LeftOut, Reason.str()});
    for (const std::string &File : Found.Files)
      add({File, /*Named=*/false}, Skipped.whySkipped(File, Named));
  }
  return llvm::Error::success();
}

void Planner::giveUp(Target &Wanted, llvm::Error Cause) {
  Run.Problems.push_back(
      {Wanted.File, "not analysed: " + llvm::toString(std::move(Cause)), {}});
  Wanted.Settled = true;
}

static bool isUnrelated(const Job &Work) {
  return !Work.IsNamed && !Work.Reaches.MayUseLibTorch;
}

std::vector<Job> Planner::jobsFor(Target &Wanted) {
  llvm::Expected<std::vector<Job>> Jobs = Files.jobsFor(Wanted.File);
  if (!Jobs) {
    giveUp(Wanted, Jobs.takeError());
    return {};
  }
  const bool SwitchedOff = Jobs->empty();
  for (Job &Each : *Jobs)
    Each.IsNamed = Wanted.Named && !Options.SkipsUnrelated;
  if (llvm::all_of(*Jobs, isUnrelated)) {
    Run.Omissions.push_back(
        SwitchedOff ? report::Omission{Wanted.File, 0,
                                       report::Omission::Cause::SwitchedOff,
                                       ".clang-tidy turns no check on"}
                    : report::Omission{Wanted.File, 0,
                                       report::Omission::Cause::WithoutLibTorch,
                                       "does not include LibTorch"});
    Wanted.Settled = true;
  }
  return std::move(*Jobs);
}

/// The findings in a vendored header are not those of the code that uses it.
void Planner::excludeHeadersOf(const Job &Source) {
  const StringRef Root = Files.treeOf(Source.File).root();
  if (!Skipped.whyExcluded(Source.File, Root).empty())
    return;
  for (const std::string &Header : Source.Reaches.Headers)
    if (const auto [Known, IsNew] = Excluded.try_emplace(Header); IsNew)
      Known->second = Skipped.whyExcluded(Header, Root);
}

std::vector<Function> Planner::calledElsewhere(const Outcome &Result) {
  std::vector<Function> Found;
  for (const std::vector<Function> &Uncalled : Result.Uncalled)
    llvm::copy_if(
        Uncalled, std::back_inserter(Found),
        [&](const Function &Each) { return Linked.mayCall(Each, Result); });
  return Found;
}

llvm::Expected<std::vector<Job>> Planner::start(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths)
    if (llvm::Error Failure = collect(Path))
      return Failure;
  if (Targets.empty() && Excluded.empty() && Run.Problems.empty())
    return llvm::createStringError("there is no C++ file in " +
                                   llvm::join(Paths, ", "));

  std::vector<Job> Jobs;
  std::vector<std::string> Headers;
  for (auto &[Path, Wanted] : Targets) {
    if (isHeaderFile(Path)) {
      llvm::Expected<const Settings *> Own = Files.settingsFor(Wanted.File);
      if (!Own) {
        giveUp(Wanted, Own.takeError());
        continue;
      }
      Wanted.Checks = (*Own)->Enabled;
      Wanted.Settled =
          (!Wanted.Named || Options.SkipsUnrelated) && (*Own)->excludes(Path);
      if (Wanted.Settled)
        Run.Omissions.push_back({Path, 0, report::Omission::Cause::SwitchedOff,
                                 ".clang-tidy filters this header out"});
      else
        Headers.push_back(Path);
      continue;
    }
    llvm::move(jobsFor(Wanted), std::back_inserter(Jobs));
  }
  if (Options.SingleFile)
    llvm::erase_if(Jobs, isUnrelated);
  else
    Jobs = Linked.around(std::move(Jobs), Headers);
  const size_t Own = Jobs.size();
  for (const std::string &Header : Headers)
    if (llvm::Error Failure = addSourcesFor(Targets.at(Header), Jobs))
      giveUp(Targets.at(Header), std::move(Failure));
  for (Job &Each : llvm::drop_begin(Jobs, Own))
    Each.OnBehalfOf = Headers;
  for (Job &Each : Jobs)
    for (Job &Source : Each.sources()) {
      excludeHeadersOf(Source);
      // A filter for headers does not apply to one that is asked for by name.
      for (const std::string &Header : Source.Reaches.Headers)
        if (const auto Wanted = Targets.find(Header); Wanted != Targets.end() &&
                                                      Wanted->second.Named &&
                                                      !Wanted->second.Settled) {
          Source.Options.HeaderFilterRegex = ".*";
          Source.Options.ExcludeHeaderFilterRegex.reset();
        }
    }
  for (const auto &[Path, Reason] : Excluded)
    if (!Reason.empty() && !Targets.contains(Path))
      Run.Omissions.push_back(
          {Path, 0, report::Omission::Cause::Excluded, Reason.str()});
  keepShard(Jobs);
  return Jobs.empty() ? next() : std::move(Jobs);
}

void Planner::cover(const Job &Done, ArrayRef<std::string> Headers) {
  // A file's own job always settles it, so that the rounds end.
  const auto Settle = [&](const std::string &Path, bool IsOwn) {
    if (const auto Wanted = Targets.find(Path);
        Wanted != Targets.end() &&
        (IsOwn || Done.runsAll(Wanted->second.Checks)))
      Run.Checked += !std::exchange(Wanted->second.Settled, true);
  };
  for (const Job &Source : Done.sources())
    Settle(canonical(Source.File), /*IsOwn=*/true);
  for (const std::string &Header : Headers)
    Settle(Header, /*IsOwn=*/false);
}

std::vector<Job> Planner::next() {
  std::vector<Job> Jobs;
  for (auto &[Path, Wanted] : Targets) {
    if (Wanted.Settled)
      continue;
    llvm::move(jobsFor(Wanted), std::back_inserter(Jobs));
  }
  llvm::erase_if(Jobs, isUnrelated);
  // A header that another one includes waits, and is most likely read with it.
  llvm::StringSet<> Included;
  for (const Job &Each : Jobs)
    if (!Included.contains(canonical(Each.File)))
      Included.insert(Each.Reaches.Headers.begin(), Each.Reaches.Headers.end());
  llvm::erase_if(Jobs, [&](const Job &Each) {
    return Included.contains(canonical(Each.File));
  });
  return Jobs;
}

} // namespace clang::nntidy::driver
