#include "driver/parse/NameScopes.h"

#include "driver/Paths.h"
#include "clang/AST/DeclContextInternals.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/MapVector.h"

namespace clang::nntidy::driver {

/// Null for a source, or a fragment such as an `.inc` that each source reads
/// for itself.
const FileEntry *NameScopes::headerOf(const Decl *D) const {
  const SourceManager &Sources = Semantics.getSourceManager();
  const OptionalFileEntryRef File = Sources.getFileEntryRefForID(
      Sources.getFileID(Sources.getExpansionLoc(D->getLocation())));
  if (!File || isSourceFile(File->getName()) ||
      File->getName().ends_with(".inc") || File->getName().ends_with(".def"))
    return nullptr;
  Semantics.getPreprocessor().getHeaderSearchInfo().MarkFileIncludeOnce(*File);
  return &File->getFileEntry();
}

void NameScopes::hide(NamedDecl *D) {
  const DeclarationName Name = D->getDeclName();
  if (!Name)
    return;
  for (DeclContext *In = D->getDeclContext();; In = In->getParent()) {
    if (In->isFileContext())
      if (StoredDeclsMap *Table = In->getPrimaryContext()->buildLookup())
        if (const auto Found = Table->find(Name);
            Found != Table->end() && !Found->second.isNull())
          Found->second.remove(D);
    if (!In->isTransparentContext() && !In->isInlineNamespace())
      break;
  }
  IdentifierResolver &Unqualified = Semantics.IdResolver;
  if (llvm::is_contained(Unqualified.decls(Name), D))
    Unqualified.RemoveDecl(D);
  Semantics.TUScope->RemoveDecl(D);
}

/// Whether every source that includes its header gets one of its own.
static bool isPerSource(const NamedDecl *D) {
  return isa<UsingDirectiveDecl, UsingShadowDecl, NamespaceAliasDecl,
             TypedefNameDecl>(D) ||
         (isa<VarDecl>(D) && !D->isExternallyVisible());
}

void NameScopes::retire(Decl *D) {
  if (D->isFromASTFile() || Library.contains(D->getLocation()))
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
    for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
      retire(Inner);
    return;
  }
  const FileEntry *Header = headerOf(D);
  auto *Named = dyn_cast<NamedDecl>(D);
  // An implicit `using` opens the anonymous namespace, which all sources share.
  if (!Named || !D->getDeclContext()->getRedeclContext()->isFileContext() ||
      (D->isImplicit() && !isa<UsingShadowDecl>(D)) ||
      Library.contains(D->getCanonicalDecl()->getLocation()))
    return;
  if (isPerSource(Named)) {
    if (Header)
      Hidden[Header].push_back(Named);
    hide(Named);
    return;
  }
  // A class that is only announced may be one that a later header defines.
  const auto *Template = dyn_cast<ClassTemplateDecl>(D);
  const auto *Tag =
      Template ? Template->getTemplatedDecl() : dyn_cast<TagDecl>(D);
  if ((Tag && !Tag->getDefinition()) ||
      llvm::any_of(D->redecls(), [&](Decl *Each) { return headerOf(Each); }))
    return;
  hide(Named);
  if (const auto *Enum = dyn_cast<EnumDecl>(D))
    for (EnumConstantDecl *Constant : Enum->enumerators())
      hide(Constant);
  if (isa<FunctionDecl, VarDecl>(D) && D->isCanonicalDecl() &&
      !D->isInvalidDecl() && Named->isExternallyVisible())
    Public.push_back(cast<DeclaratorDecl>(D));
}

void NameScopes::endSource() {
  // A template may need the source's private names.
  Semantics.DefineUsedVTables();
  Semantics.PerformPendingInstantiations();
  for (NamedDecl *Each : std::exchange(Shown, {}))
    hide(Each);
  TranslationUnitDecl *Whole = Semantics.Context.getTranslationUnitDecl();
  for (Decl *Next = Last ? Last->getNextDeclInContext()
                         : *Whole->noload_decls_begin();
       Next; Next = Next->getNextDeclInContext())
    retire(Last = Next);
}

void NameScopes::show(const FileEntry *Header) {
  for (NamedDecl *Each : Hidden.lookup(Header)) {
    Each->getDeclContext()->makeDeclVisibleInContext(Each);
    Shown.push_back(Each);
  }
}

static bool isDefined(const DeclaratorDecl *D) {
  const auto *Function = dyn_cast<FunctionDecl>(D);
  return Function ? Function->isDefined()
                  : cast<VarDecl>(D)->getDefinition() != nullptr;
}

static void redeclare(DeclaratorDecl *First, DeclaratorDecl *Later) {
  SmallVector<Decl *, 2> Chain;
  for (Decl *Each = Later->getMostRecentDecl(); Each;
       Each = Each->getPreviousDecl())
    Chain.push_back(Each);
  for (Decl *Each : llvm::reverse(Chain))
    if (auto *Function = dyn_cast<FunctionDecl>(Each))
      Function->setPreviousDeclaration(cast<FunctionDecl>(First));
    else
      cast<VarDecl>(Each)->setPreviousDecl(cast<VarDecl>(First));
}

void NameScopes::link() {
  llvm::MapVector<std::pair<DeclContext *, DeclarationName>,
                  SmallVector<DeclaratorDecl *, 2>>
      ByName;
  for (DeclaratorDecl *Each : Public)
    ByName[{Each->getDeclContext()->getRedeclContext()->getPrimaryContext(),
            Each->getDeclName()}]
        .push_back(Each);
  for (auto &[Name, All] : ByName) {
    for (NamedDecl *Found : Name.first->lookup(Name.second))
      if (isa<FunctionDecl, VarDecl>(Found) && Found->isExternallyVisible() &&
          !Found->isInvalidDecl() && !Library.contains(Found->getLocation()))
        All.insert(All.begin(), cast<DeclaratorDecl>(Found));
    while (!All.empty()) {
      DeclaratorDecl *First = All.front();
      const auto Others =
          std::stable_partition(All.begin(), All.end(), [&](DeclaratorDecl *D) {
            return Semantics.Context.hasSameType(D->getType(),
                                                 First->getType());
          });
      if (std::count_if(All.begin(), Others, isDefined) <= 1)
        for (DeclaratorDecl *Later : llvm::make_range(All.begin() + 1, Others))
          if (Later->getCanonicalDecl() != First->getCanonicalDecl())
            redeclare(First, Later);
      All.erase(All.begin(), Others);
    }
  }
}

} // namespace clang::nntidy::driver
