#include "driver/parse/LazyReader.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/MultiplexExternalSemaSource.h"
#include "clang/Serialization/ASTReader.h"

namespace clang::nntidy::driver {

/// Whether \p Argument is made of a class that this parse declared or
/// instantiated, and that the precompiled header therefore cannot name.
[[maybe_unused]] static bool isNew(const TemplateArgument &Argument) {
  if (Argument.getKind() == TemplateArgument::Pack)
    return llvm::any_of(Argument.pack_elements(), isNew);
  if (Argument.getKind() != TemplateArgument::Type)
    return false;
  const TagDecl *Class = Argument.getAsType()
                             .getNonReferenceType()
                             ->getPointeeOrArrayElementType()
                             ->getAsTagDecl();
  // Clang's built-in structs belong to no file.
  return Class && Class->getLocation().isValid() &&
         !Class->getCanonicalDecl()->isFromASTFile();
}

namespace {

/// Passes all else on to Clang's reader.
class LazyReader : public MultiplexExternalSemaSource {
public:
  explicit LazyReader(ASTReader &Reader)
      : MultiplexExternalSemaSource(&Reader, new ExternalSemaSource),
        Reader(Reader) {}

  void install(ASTContext &Context) {
    Context.setExternalSource(this);
    // Clang asks to complete a declaration once in each generation after the
    // first.
    if (Reader.getModuleManager().size() > 1)
      incrementGeneration(Context);
  }

  void CompleteRedeclChain(const Decl *D) override {
    if (!isa<ClassTemplatePartialSpecializationDecl,
             VarTemplatePartialSpecializationDecl>(D))
      Reader.CompleteRedeclChain(D);
  }

#if LLVM_VERSION_MAJOR >= 20
  using MultiplexExternalSemaSource::LoadExternalSpecializations;
  // Clang's index goes by names, so for `is_same<shared_ptr<Net>, T>` it loads
  // the instances for every `shared_ptr`.
  bool
  LoadExternalSpecializations(const Decl *D,
                              ArrayRef<TemplateArgument> Arguments) override {
    return llvm::none_of(Arguments, isNew) &&
           Reader.LoadExternalSpecializations(D, Arguments);
  }
#endif

private:
  ASTReader &Reader;
};

} // namespace

void readLazily(CompilerInstance &Compiler) {
  if (const IntrusiveRefCntPtr<ASTReader> Reader = Compiler.getASTReader())
    llvm::makeIntrusiveRefCnt<LazyReader>(*Reader)->install(
        Compiler.getASTContext());
}

} // namespace clang::nntidy::driver
