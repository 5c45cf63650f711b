#include "api/Operations.h"
#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class RegistrationCallCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  using Cause = facts::WrongCall::Cause;

  Fix mend(const facts::WrongCall &C) const {
    constexpr StringRef Call = "register_members();";
    const FunctionDecl *Constructor = code().definitionOf(C.Constructor);
    const facts::Path Way = pathTo(C.Site);
    Fix Edit =
        fix("call register_members() once, when the members have their values");
    switch (C.How) {
    case Cause::Never:
      // The call may be waiting in a `reset()` that nothing runs.
      if (llvm::none_of(C.Class->methods(), api::isReset))
        Edit.addToConstructor(C.Class, C.Constructor, Fix::End, {Call.str()});
      break;
    case Cause::NotOnEveryPath:
      if (const facts::Path Only = pathTo(C.Other);
          Constructor && Only.function() == Constructor &&
          Only.holder() != Constructor->getBody())
        Edit.remove(Only).addToConstructor(C.Class, C.Constructor, Fix::End,
                                           {Call.str()});
      break;
    case Cause::Twice:
      if (C.Other.isValid() && Way.holder() == pathTo(C.Other).holder() &&
          Way.statement() &&
          !code().bodies().jumpsOut(pathTo(C.Other).statement(),
                                    Way.statement()))
        Edit.remove(pathTo(C.Other));
      break;
    case Cause::TooEarly:
      if (const facts::Path Fill = pathTo(C.Other).within(Way.holder());
          C.Other.isValid() && Fill.statement() &&
          isa<CompoundStmt>(Way.holder()) &&
          !code().bodies().jumpsOut(
              Way.statement(), cast<CompoundStmt>(Way.holder())->body_back()))
        Edit.remove(Way).addAfter(
            Fill.sibling(cast<CompoundStmt>(Way.holder())->body_back()),
            {Call.str()});
      break;
    case Cause::Unmarked:
      break;
    }
    return Edit;
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::WrongCall &C : Facts.generator().Calls) {
      if (!isFirstAt(C.Site))
        continue;
      switch (C.How) {
      case Cause::Never:
      case Cause::NotOnEveryPath:
        diag(C.Site, "%0 %select{is|can be}1 constructed without "
                     "register_members(); its members will not be trained, "
                     "moved or saved")
            << quoted(C.Class) << (C.How == Cause::NotOnEveryPath);
        note(C.Other, "only some paths reach this call");
        break;
      case Cause::Twice:
        diag(C.Site, "register_members() runs a second time for %0; the "
                     "constructor will throw")
            << quoted(C.Class);
        note(C.Other, "it has already run here");
        break;
      case Cause::TooEarly:
        diag(C.Site, "register_members() runs before %0 of %1 has its value; "
                     "%select{the constructor will throw|that value will not "
                     "be registered}2")
            << C.Field << quoted(C.Class) << C.Other.isValid();
        note(C.Other, "it gets its value here");
        break;
      case Cause::Unmarked:
        diag(C.Site, "%0 has no NNTIDY_MODULE, so this is its base's "
                     "register_members(); its own members will not be "
                     "registered")
            << quoted(C.Class);
        note(C.Class->getLocation(),
             "mark the class, and then run 'nntidy gen'");
        break;
      }
      offer(mend(C));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(RegistrationCallCheck)

} // namespace clang::nntidy::checks
