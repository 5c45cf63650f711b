// A `Sequential` checks the types that its layers pass on only when it runs.
#include "facts/tensors/Modules.h"

namespace clang::nntidy::facts {

static bool differ(QualType A, QualType B) {
  const auto Plain = [](QualType Type) {
    return Type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  };
  return !A.isNull() && !B.isNull() && !A->isDependentType() &&
         !B->isDependentType() && !A->isUndeducedType() && Plain(A) != Plain(B);
}

/// Null unless the layer is known, and has one `forward`.
static const FunctionDecl *onlyForwardOf(const Object &Layer) {
  if (Layer.Kind != Sort::Module || Layer.Origin != Birth::Built ||
      !Layer.Class || !Layer.Class->hasDefinition())
    return nullptr;
  const auto All = forwardsOf(Layer.Class);
  return All.size() == 1 && !All.front()->isTemplated() &&
                 !All.front()->isInvalidDecl()
             ? All.front()
             : nullptr;
}

void Modules::checkSequence(ListId Sequence, size_t Given,
                            const Operations::Place &At) {
  if (Engine.isTried() || !Engine.isReachable())
    return;
  const Object *Previous = nullptr;
  QualType Passed;
  const auto Report = [&](SequenceFault::Kind What, const Object &Layer,
                          QualType Wanted) {
    Reports.Found.Sequences.push_back(
        {What, Reports.here(At.Site->getExprLoc()), Layer.Class,
         Layer.Site ? Layer.Site->getExprLoc() : SourceLocation(), Passed,
         Wanted});
  };
  for (const ListPart &Part : Collections.partsOf(Sequence)) {
    const Ids Choices =
        Part.Kind == ListPart::One ? existing(Part.Element.Held) : Ids();
    const Object *Layer =
        Choices.size() == 1 ? &Memory.object(Choices.front()) : nullptr;
    const FunctionDecl *Forward = Layer ? onlyForwardOf(*Layer) : nullptr;
    if (Forward && !Forward->param_empty()) {
      if (const QualType Wanted = Forward->getParamDecl(0)->getType();
          differ(Passed, Wanted))
        return Report(SequenceFault::NextInput, *Previous,
                      Wanted.getNonReferenceType());
      if (Given < Forward->getNumParams() &&
          Given >= Forward->getMinRequiredArguments() &&
          !api::declaresDefaultArguments(Layer->Class) &&
          !Code.isBroken(Layer->Class))
        return Report(SequenceFault::DefaultArgument, *Layer, {});
    }
    Previous = Layer;
    Passed = Forward ? Forward->getReturnType() : QualType();
    // A part that is not known may hold no layer.
    Given = Part.Kind == ListPart::One || Given == 1 ? 1 : SIZE_MAX;
  }
  if (differ(Passed, At.Result))
    Report(SequenceFault::Result, *Previous, At.Result);
}

} // namespace clang::nntidy::facts
