#include "api/KeyGlob.h"

#include "api/Types.h"

namespace clang::nntidy::api {

KeyGlob::KeyGlob(StringRef Text, llvm::GlobPattern Pattern)
    : Text(Text), Head(Text.take_front(Text.find_first_of("*?["))),
      Pattern(std::move(Pattern)) {}

std::optional<KeyGlob> KeyGlob::parse(StringRef Text) {
  llvm::Expected<llvm::GlobPattern> Pattern = llvm::GlobPattern::create(Text);
  if (Pattern)
    return KeyGlob(Text, std::move(*Pattern));
  llvm::consumeError(Pattern.takeError());
  return std::nullopt;
}

std::string keyWithin(StringRef Key, StringRef Name) {
  return (Key + (Key.empty() ? "" : ".") + Name).str();
}

bool KeyGlob::liesWithin(StringRef Key) const {
  return Head.starts_with(keyWithin(Key, ""));
}

/// A layer with a member `weight` has no other parameter but a bias.
static bool hasOneWeight(const CXXRecordDecl *Class) {
  return Class && isLayer(Class) &&
         anyInHierarchy(Class, [](const CXXRecordDecl *Each) {
           return llvm::any_of(Each->fields(), [](const FieldDecl *Field) {
             return nameOf(Field) == "weight";
           });
         });
}

bool KeyGlob::mayNameWeightsOf(const CXXRecordDecl *Class,
                               StringRef Key) const {
  if (hasOneWeight(Class))
    return names(keyWithin(Key, "weight"));
  return !Text.ends_with("bias") &&
         (liesWithin(Key) || (Head != Text && Key.starts_with(Head)));
}

} // namespace clang::nntidy::api
