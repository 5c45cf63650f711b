#include "api/Marks.h"
#include "api/Shapes.h"
#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class StaleMemberCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  using Cause = facts::Rebinding::Cause;

  static std::string subject(const facts::Rebinding &R) {
    if (!R.Field)
      return R.Part ? "the layer's " + quoted(R.Part) : "the module";
    return (R.Part ? quoted(R.Part) + " of " : "") + "member " +
           quoted(R.Field) + " of " + quoted(R.Field->getParent());
  }

  Fix mend(const facts::Rebinding &R) const {
    const facts::Path Way = pathTo(R.Site);
    const std::optional<api::Call> C = Way.call();
    const auto *Whole = dyn_cast_or_null<Expr>(Way.statement());
    if (!C || !C->Receiver || !Whole || api::unwrap(Whole) != C->Site)
      return fix("");
    if (R.How == Cause::ReplacedOutside) {
      Fix Keep = fix("keep what replace_module() returns");
      if (R.Key && R.Field)
        Keep.insert(C->Site->getBeginLoc(),
                    Keep.accessOf(C->Site->getCallee()) + R.Field->getName() +
                        " = ");
      return Keep;
    }
    if (C->Operator != OO_Equal)
      return fix("");
    const Expr *Value = C->Arguments.front();
    if (api::kindOf(C->Receiver->getType()) == api::TypeKind::Tensor) {
      Fix Write = fix("write into the registered tensor with set_data()");
      if (!isa<UnaryOperator>(C->Receiver) &&
          !Write.textOf(C->Receiver).starts_with("*"))
        Write.replaceBetween(C->Receiver, Value, ".set_data(")
            .append(Value, ")");
      return Write;
    }
    Fix Replace =
        fix("put the new module into the registry with replace_module()");
    if (R.Key && facts::declarationIn(C->Receiver) &&
        api::shapeOf(C->Receiver->getType()).Depth == 0 &&
        api::kindOf(Value->IgnoreUnlessSpelledInSource()->getType()) ==
            api::TypeKind::Handle &&
        api::kindOf(api::pointee(C->Receiver->getType())) ==
            api::TypeKind::Module)
      Replace
          .insert(Value->getBeginLoc(), Replace.accessOf(C->Receiver) +
                                            "replace_module(" +
                                            api::stringLiteral(*R.Key) + ", ")
          .append(Value, ")");
    return Replace;
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Rebinding &R : Facts.registration().Rebindings) {
      const SourceLocation At = R.Field ? R.Field->getLocation() : R.Site;
      StringRef There;
      switch (R.How) {
      case Cause::Assigned:
        diag(At, "%0 gets another value after it is registered; training, to() "
                 "and checkpoints will go on using the old one")
            << subject(R);
        There = "this changes the member and not the registry";
        break;
      case Cause::ReplacedOutside:
        diag(At, "%0 keeps running a layer that replace_module() took out of "
                 "the registry; that layer will not be trained or saved")
            << subject(R);
        There = "this changes the registry and not the layer that runs";
        break;
      case Cause::AssignedToCopy:
        diag(At, "assigning to a copy of a registered handle has no effect; %0 "
                 "will keep the old value")
            << subject(R);
        There = "the copy is assigned here";
        break;
      }
      if (R.Field)
        note(R.Site, There);
      note(R.Registration, "it is registered here");
      offer(mend(R));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StaleMemberCheck)

} // namespace clang::nntidy::checks
