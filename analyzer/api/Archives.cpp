#include "api/Archives.h"

#include "api/Types.h"

namespace clang::nntidy::api {

ArchiveCall archiveCallOf(const Call &C) {
  if (C.Arguments.size() < 2 ||
      kindOf(C.Arguments[1]->getType()) != TypeKind::Tensor)
    return ArchiveCall::None;
  if (C.Name == "write" &&
      derivesFrom(C.calleeClass(), "serialize", "OutputArchive"))
    return ArchiveCall::Write;
  return C.Name.ends_with("read") &&
                 derivesFrom(C.calleeClass(), "serialize", "InputArchive")
             ? ArchiveCall::Read
             : ArchiveCall::None;
}

NumberKind numberKindOf(const Call &Factory) {
  const size_t Given = llvm::count_if(Factory.Arguments, [](const Expr *Each) {
    return !Each->isDefaultArgument();
  });
  if (!isLibTorchs(Factory) || Factory.Receiver ||
      !((Factory.Name == "full" && Given == 2) ||
        (Factory.Name == "tensor" && Given == 1)))
    return NumberKind::Unknown;
  const auto *Boxed =
      dyn_cast<CXXConstructExpr>(unwrap(Factory.Arguments[Given - 1]));
  if (!Boxed || Boxed->getNumArgs() == 0)
    return NumberKind::Unknown;
  const QualType Type = Boxed->getArg(0)->getType();
  if (Type->isBooleanType())
    return NumberKind::Bool;
  if (Type->isIntegerType())
    return NumberKind::Integer;
  return Type->isRealFloatingType() ? NumberKind::Floating
                                    : NumberKind::Unknown;
}

} // namespace clang::nntidy::api
