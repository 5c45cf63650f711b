#include "api/Library.h"

#include "clang/AST/Decl.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::api {

static bool isLibTorchFolderName(StringRef Name) {
  return Name == "torch" || Name == "ATen" || Name == "c10" || Name == "caffe2";
}

bool isLibTorchRoot(StringRef Folder) {
  return llvm::sys::fs::exists(Folder + "/ATen/ATen.h");
}

StringRef libTorchRootOf(StringRef Path) {
  for (StringRef Part : llvm::make_range(llvm::sys::path::begin(Path),
                                         llvm::sys::path::end(Path))) {
    if (!isLibTorchFolderName(Part))
      continue;
    StringRef Root = Path.take_front(Part.data() - Path.data()).rtrim('/');
    if (Root.empty())
      Root = ".";
    if (isLibTorchRoot(Root))
      return Root;
  }
  return {};
}

bool isRuntimeHeader(StringRef Path) {
  const StringRef Folder = llvm::sys::path::parent_path(Path);
  return llvm::sys::path::filename(Folder) == "nntidy" &&
         llvm::sys::fs::exists(Folder + "/registry.h");
}

bool namesLibTorchHeader(StringRef Spelling) {
  return Spelling.contains('/') &&
         isLibTorchFolderName(Spelling.split('/').first);
}

bool mentionsLibTorch(StringRef Text) {
  return llvm::any_of(std::array{"torch::", "namespace torch", "at::Tensor",
                                 "zero_grad", "register_module"},
                      [&](StringRef Word) { return Text.contains(Word); });
}

bool isVendoredLibrary(StringRef Text) {
  constexpr size_t MinSize = 100'000;
  return Text.size() >= MinSize &&
         llvm::none_of(
             std::array{"torch", "Tensor", "register_module", "zero_grad"},
             [&](StringRef Word) { return Text.contains(Word); });
}

static StringRef outermostNamespace(const Decl *D) {
  StringRef Name;
  for (const DeclContext *In = D->getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Name = Namespace->getName();
  return Name;
}

bool inTorchNamespace(const Decl *D) {
  const StringRef Name = outermostNamespace(D);
  return Name == "torch" || Name == "at" || Name == "c10" || Name == "nntidy";
}

bool inStandardNamespace(const Decl *D) {
  const StringRef Name = outermostNamespace(D);
  return Name == "std" || Name == "__gnu_cxx";
}

bool inOpenCv(const Decl *D) { return outermostNamespace(D) == "cv"; }
bool inEigen(const Decl *D) { return outermostNamespace(D) == "Eigen"; }

bool LibraryFiles::contains(SourceLocation Location) const {
  if (Location.isInvalid())
    return true;
  Location = Sources.getExpansionLoc(Location);
  const FileID File = Sources.getFileID(Location);
  if (File == Sources.getMainFileID())
    return false;
  if (Sources.isInSystemHeader(Location))
    return true;
  auto [Answer, IsNew] = Known.try_emplace(File, true);
  if (IsNew)
    if (OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File)) {
      SmallString<256> Path(Entry->getName());
      Sources.getFileManager().makeAbsolutePath(Path);
      Answer->second =
          !libTorchRootOf(Path).empty() || isRuntimeHeader(Path) ||
          isVendoredLibrary(Sources.getBufferDataOrNone(File).value_or(""));
    }
  return Answer->second;
}

} // namespace clang::nntidy::api
