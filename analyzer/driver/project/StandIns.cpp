#include "driver/project/StandIns.h"

#include "driver/Paths.h"
#include "driver/project/Libraries.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy::driver {

using Group = IncludeFolder::Group;

static const std::string &folder() {
  static const std::string Path =
      canonical(ownPrefix() + "/share/nntidy/stand-ins");
  return Path;
}

bool isStandIn(StringRef Path) { return isWithin(Path, folder()); }

static bool findsReal(const Flags &Command, StringRef Header) {
  return llvm::any_of(Command.Folders, [&](const IncludeFolder &Each) {
    return !isStandIn(Each.Path) &&
           llvm::sys::fs::exists(Each.Path + "/" + Header);
  });
}

bool addStandIns(Flags &Command, const Includes &Reaches) {
  const size_t Before = Command.Folders.size();
  if (Reaches.NeedsCuda) {
    if (const auto Toolkit = Libraries().folderFor("cuda_runtime.h", Command);
        Toolkit && !findsReal(Command, "cuda_runtime.h"))
      Command.addFolder(Group::After, *Toolkit);
    // Even beside a Toolkit, a CPU LibTorch lacks some headers of its own.
    Command.addFolder(Group::After, folder() + "/cuda");
  }
  // These hide the real pybind11, which is of no use without Python's headers.
  if (Reaches.NeedsPython && !findsReal(Command, "Python.h"))
    Command.Folders.insert(llvm::find_if(Command.Folders,
                                         [](const IncludeFolder &Each) {
                                           return Each.Kind != Group::Quoted;
                                         }),
                           {Group::Angled, folder() + "/python"});
  return Command.Folders.size() > Before;
}

std::string adviceOnStandIns(const Flags &Command) {
  std::string Advice;
  for (const auto &[Name, Header] :
       {std::pair("/cuda", "cuda_runtime.h"), std::pair("/python", "Python.h")})
    if (llvm::is_contained(
            llvm::map_range(Command.Folders, std::mem_fn(&IncludeFolder::Path)),
            folder() + Name) &&
        !findsReal(Command, Header))
      Advice += "; a small stand-in took the place of " + std::string(Header) +
                ", so the real one may help";
  return Advice;
}

} // namespace clang::nntidy::driver
