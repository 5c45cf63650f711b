#include "facts/tensors/Writers.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "api/tensors/Uses.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// The member in `member->push_back(layer)`, or in `member[i] = layer`.
static const ValueDecl *containerIn(const Expr *E) {
  for (std::optional<api::Call> C;
       (C = api::asCall(api::unwrap(E))) && C->Receiver;)
    E = C->Receiver;
  return declarationIn(E);
}

/// Code that is handed a whole object changes its private members only through
/// its methods, and is taken not to swap its single layers.
static bool mayReach(const UserCode &Code, const FunctionDecl *Function,
                     const FieldDecl *Member) {
  const auto *Class = cast<CXXRecordDecl>(Member->getParent());
  const bool IsLayer =
      api::isHolder(Member->getType()) &&
      api::isLayer(api::classOf(api::pointee(Member->getType())));
  return (Member->getAccess() != AS_private && !IsLayer) ||
         Class->hasFriends() ||
         Code.bodies().lastMention(Function, Member).isValid() ||
         llvm::any_of(Class->methods(), [&](const CXXMethodDecl *Method) {
           return Method->isUserProvided() && !Method->isConst() &&
                  !Code.definitionOf(Method);
         });
}

Writers findWriters(const UserCode &Code) {
  Writers Found;
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
    const auto Add = [&](const ValueDecl *Name) {
      if (const auto *Field = dyn_cast_or_null<FieldDecl>(Name);
          Field &&
          (!Constructor || Field->getParent() != Constructor->getParent()) &&
          mayReach(Code, Function, Field))
        Found[keyOf(Field)].push_back(keyOf(Function));
    };
    llvm::for_each(Code.changes().own(Function).Reassigned, Add);
    forEachStatement(Function, [&](const Stmt *S) {
      if (const std::optional<api::Call> C = api::asCall(S);
          C && C->Receiver && Code.isKnownLibrary(C->Callee) &&
          (C->Operator == OO_Equal ||
           api::tensorOperationOf(C->Callee).Replaces ||
           llvm::is_contained(
               {api::Operation::AddChild, api::Operation::Extend},
               api::operationOf(*C))))
        Add(containerIn(C->Receiver));
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
