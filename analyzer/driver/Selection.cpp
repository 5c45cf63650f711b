#include "driver/Selection.h"

#include "checks/Catalogue.h"
#include "clang-tidy/GlobList.h"
#include "driver/Paths.h"
#include "llvm/ADT/DenseSet.h"

namespace clang::nntidy::driver {

using report::Finding;

static bool anyPlace(const Finding &Found,
                     llvm::function_ref<bool(const std::string &)> Test) {
  return Test(Found.Warning.File) ||
         llvm::any_of(Found.Notes, [&](const report::Message &Note) {
           return Test(Note.File);
         });
}

/// The place of its check in a `CheckSet`.
static size_t checkOf(const Finding &Found) {
  const ArrayRef<StringRef> Names = checks::checkNames();
  return llvm::find(Names, Found.Check) - Names.begin();
}

/// The source whose configuration asks for \p Found: the one that it is in, or
/// one that reads its header. Null for a check that ran only to judge fixes.
static const Job *askerOf(const Finding &Found, const Job &Done) {
  const size_t Check = checkOf(Found);
  if (!Done.OnBehalfOf.empty() &&
      !anyPlace(Found, [&](const std::string &File) {
        return llvm::binary_search(Done.OnBehalfOf, File);
      }))
    return nullptr;
  if (Done.Members.empty())
    return Done.Checks.test(Check) ? &Done : nullptr;
  for (const Job &Source : Done.Members)
    if (canonical(Source.File) == Found.Warning.File)
      return Source.Checks.test(Check) ? &Source : nullptr;
  // A header that a macro names is in no source's forecast.
  const bool IsForecast =
      llvm::is_contained(Done.Reaches.Headers, Found.Warning.File);
  for (const Job &Source : Done.Members)
    if (Source.Checks.test(Check) &&
        (!IsForecast ||
         llvm::is_contained(Source.Reaches.Headers, Found.Warning.File)) &&
        anyPlace(Found, [&](const std::string &File) {
          return File == Source.File ||
                 (isHeaderFile(File) &&
                  !Settings{Source.Options, {}}.excludes(File)) ||
                 (File == Found.Warning.File && !isHeaderFile(File));
        }))
      return &Source;
  return nullptr;
}

/// Whether another program reads a file that \p Found would edit, and is right
/// as it is. The fix might then break it.
static bool mayHarmOthers(const Finding &Found, const Job &Done,
                          ArrayRef<Analysed> All) {
  const size_t Check = checkOf(Found);
  return !Done.StandsAlone && llvm::any_of(All, [&](const Analysed &Other) {
    return Other.Result && Other.Work.File != Done.File &&
           Other.Work.Checks.test(Check) &&
           llvm::any_of(Found.Cure.Edits,
                        [&](const report::Edit &Each) {
                          return llvm::is_contained(Other.Result->Headers,
                                                    Each.File);
                        }) &&
           llvm::none_of(Other.Result->Findings, [&](const Finding &Each) {
             return Each.Check == Found.Check && Each.Warning == Found.Warning;
           });
  });
}

std::vector<Finding> findingsOf(ArrayRef<Analysed> All,
                                ArrayRef<report::Omission> Omissions) {
  llvm::StringSet<> Excluded;
  for (const report::Omission &Each : Omissions)
    if (Each.Why == report::Omission::Cause::Excluded)
      Excluded.insert(Each.File);
  llvm::DenseSet<Hash> Called;
  for (const Analysed &Each : All)
    if (Each.Result && !Each.Work.StandsAlone)
      Called.insert(Each.Result->Called.begin(), Each.Result->Called.end());

  // Of the jobs that have one finding, the first reports it.
  std::map<Finding, const Job *> Reporters;
  for (const Analysed &Each : All) {
    if (!Each.Result)
      continue;
    const auto IsSettled = [&](const Function &Around) {
      return Called.contains(Around.place()) ||
             llvm::any_of(Each.CalledElsewhere, [&](const Function &Other) {
               return Other.File == Around.File && Other.Name == Around.Name;
             });
    };
    for (const auto &[Found, Uncalled] :
         llvm::zip(Each.Result->Findings, Each.Result->Uncalled)) {
      const Job *Asker = askerOf(Found, Each.Work);
      if (!Asker || Excluded.contains(Found.Warning.File) ||
          llvm::any_of(Uncalled, IsSettled))
        continue;
      Finding Kept = Found;
      if (mayHarmOthers(Found, Each.Work, All))
        Kept.dropFix();
      Kept.IsError =
          tidy::GlobList(Asker->Options.WarningsAsErrors.value_or(""))
              .contains(Found.Check);
      if (const Job *&First = Reporters[std::move(Kept)];
          !First || Each.Work.Turn < First->Turn)
        First = &Each.Work;
    }
  }
  report::Report Merged;
  llvm::append_range(Merged.Findings, llvm::make_first_range(Reporters));
  Merged.normalize();
  llvm::erase_if(Merged.Findings, [&](const Finding &Found) {
    return Reporters.at(Found)->IsWitness;
  });
  return std::move(Merged.Findings);
}

} // namespace clang::nntidy::driver
