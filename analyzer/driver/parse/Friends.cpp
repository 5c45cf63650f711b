#include "driver/parse/Friends.h"

#include "clang/AST/DeclContextInternals.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::driver {
namespace {

template <typename T> struct Declarations : Redeclarable<T> {
  /// Clang's writer expects a list to keep two entries, and one of its own
  /// file.
  static bool mayDrop(const T *Last) {
    const T *Before = Last->getPreviousDecl();
    return Last == Last->getMostRecentDecl() && Before &&
           !Before->isFirstDecl() && !Before->isFromASTFile();
  }

  static void drop(T *Last) {
    Redeclarable<T> &First = *Last->getFirstDecl();
    (First.*&Declarations::RedeclLink).setLatest(Last->getPreviousDecl());
  }
};

} // namespace

/// Has name lookup find the declaration before \p Friend in its place.
static void hide(RedeclarableTemplateDecl *Friend) {
  for (DeclContext *Scope = Friend->getDeclContext();;
       Scope = Scope->getParent()) {
    if (StoredDeclsMap *Names = Scope->getPrimaryContext()->getLookupPtr())
      if (const auto Entry = Names->find(Friend->getDeclName());
          Entry != Names->end() &&
          llvm::is_contained(Entry->second.getLookupResult(), Friend)) {
        Entry->second.remove(Friend);
        Entry->second.addOrReplaceDecl(Friend->getPreviousDecl());
      }
    if (!Scope->isInlineNamespace() && !Scope->isTransparentContext())
      return;
  }
}

template <typename T>
static void unlist(RedeclarableTemplateDecl *Friend, T *Pattern) {
  using Templates = Declarations<RedeclarableTemplateDecl>;
  if (Pattern->isThisDeclarationADefinition() || !Templates::mayDrop(Friend) ||
      !Declarations<T>::mayDrop(Pattern))
    return;
  hide(Friend);
  Templates::drop(Friend);
  Declarations<T>::drop(Pattern);
}

void unlistFriendTemplates(const CXXRecordDecl &Instance) {
  // They come last first.
  for (const FriendDecl *Each : Instance.friends()) {
    auto *Friend =
        dyn_cast_or_null<RedeclarableTemplateDecl>(Each->getFriendDecl());
    if (!Friend ||
        !Friend->getDeclContext()->getRedeclContext()->isFileContext())
      continue;
    if (auto *Class = dyn_cast<TagDecl>(Friend->getTemplatedDecl()))
      unlist(Friend, Class);
    else if (auto *Function = Friend->getAsFunction();
             Function &&
             !Function->isThisDeclarationInstantiatedFromAFriendDefinition())
      unlist(Friend, Function);
  }
}

} // namespace clang::nntidy::driver
