#include "codegen/Faults.h"

namespace clang::nntidy::codegen {

using Fault = facts::MarkedMember::Fault;
using Leaf = api::Shape::Leaf;

static std::string unsupported(const api::Shape &Form) {
  const std::string Type = "'" + Form.Type.getAsString() + "'";
  switch (Form.Holds) {
  case Leaf::NotOwned:
    return "does not own what " + Type +
           " refers to; use a holder, a shared_ptr or a tensor";
  case Leaf::NotShared:
    return "is " + Type +
           ", which the registry cannot share; use a holder or a shared_ptr";
  case Leaf::Incomplete:
    return "is " + Type +
           ", whose class is only declared and may be a module; include its "
           "definition";
  case Leaf::BadKey:
    return "is a map whose keys cannot be names; use strings, integers or "
           "enumerators";
  default:
    return "has tensors or modules inside " + Type +
           ", where they have no keys; make that a module, or use a vector, "
           "array, map or optional";
  }
}

static std::string reason(const facts::MarkedMember &Member) {
  switch (Member.Problem) {
  case Fault::UnmarkedTensor:
    return "holds a tensor and has no mark; mark it NNTIDY_PARAMETER "
           "(trained), NNTIDY_BUFFER (saved), NNTIDY_TRANSIENT (only moved) or "
           "NNTIDY_IGNORE";
  case Fault::Unsupported:
    return unsupported(Member.Form) + ", or mark it NNTIDY_IGNORE";
  case Fault::SeveralRoles:
    return "has more than one of NNTIDY_PARAMETER, NNTIDY_BUFFER, "
           "NNTIDY_TRANSIENT and NNTIDY_IGNORE; keep one";
  case Fault::NotATensor:
    return "is marked as a tensor and holds modules, which need no mark; "
           "remove it";
  case Fault::HoldsNothing:
    return "has a mark and holds neither tensors nor modules; remove the mark";
  case Fault::FrozenBuffer:
    return "is a buffer, which is never trained; remove NNTIDY_FROZEN";
  case Fault::Static:
    return "is static, so no one module can register it; remove 'static' or "
           "the mark";
  case Fault::InvalidKey:
    return "cannot have the key '" + Member.Key +
           "': LibTorch refuses an empty key and a dot, and cannot load "
           "'class'; give it another with NNTIDY_NAME(\"key\")";
  case Fault::BadPattern:
    return "has no index for its key '" + Member.Key +
           "'; '{}' needs a container, and '{+1}' one that is numbered";
  case Fault::BadTurns:
    return "cannot register by turns: it and the member before it must each be "
           "one vector or array, with a key such as NNTIDY_NAME(\"conv{}\")";
  case Fault::BadTie:
    return "cannot be tied: NNTIDY_TIED(source) is for one parameter, or one "
           "layer with a 'weight', that is neither optional nor frozen; call "
           "nntidy::tie after register_members()";
  default:
    return "has the key '" + Member.Key + "', as '" +
           Member.Rival->getQualifiedNameAsString() +
           "' does; rename one, or give it another with NNTIDY_NAME(\"key\")";
  }
}

std::string explain(const facts::MarkedClass &Owner,
                    const facts::MarkedMember &Member) {
  return ("member '" + Member.Field->getName() + "' of '" +
          Owner.Class->getName() + "' " + reason(Member))
      .str();
}

} // namespace clang::nntidy::codegen
