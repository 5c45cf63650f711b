// What a tensor or a set of options takes over from what it is made from.
#include "facts/registry/Registry.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Trait Registry::traitsOfFound(const Object &Found) const {
  if (Found.Kind == Sort::Tensor && Found.Origin == Birth::Argument)
    return Trait::FromArgument;
  if (Found.Kind != Sort::Options)
    return Trait::None;
  // Tensor options, unlike a device, may also ask for gradients.
  return !Found.Class || api::isDevice(api::typeOf(Found.Class))
             ? Trait::Placed
             : Trait::Placed | Trait::Undecided;
}

/// For the objects in \p Made that are computed at \p Site.
void Registry::derive(const Value &Made, const Ids &Inputs, QualType Type,
                      const Expr *Site) {
  for (const ObjectId Id : Made.Objects) {
    const Object &Result = Memory.object(Id);
    const bool IsOptions = Result.Kind == Sort::Options;
    Record &New = record(Id);
    if ((!IsOptions && Result.Kind != Sort::Tensor) || Result.Site != Site ||
        Result.Origin != Birth::Built || std::exchange(New.IsDerived, true))
      continue;
    New.Traits = Trait::None;
    for (const ObjectId From : Inputs) {
      const Record &Input = record(From);
      const Sort Kind = Memory.object(From).Kind;
      if (IsOptions)
        New.Settings.apply(Input.Settings);
      if (Kind != Sort::Tensor && Kind != Sort::Options)
        continue;
      New.Traits |= Input.Traits;
      unite(New.Inputs, Input.Inputs);
      if (Kind == Sort::Tensor)
        unite(New.Inputs, From);
      // The device or the options of a tensor that the caller placed.
      if (IsOptions && Input.has(Trait::FromArgument))
        New.Traits |= Trait::Placed;
    }
    if (IsOptions && !Memory.only(Sort::Tensor, Inputs).empty() &&
        llvm::none_of(api::leavesOf(Type), [](QualType Leaf) {
          return api::kindOf(Leaf) == TypeKind::Options;
        })) {
      New.Traits &= Trait::Placed;
      New.Inputs.clear();
    }
    // A long forward would otherwise carry every member that it touched.
    if (New.Inputs.size() > limits::Inputs) {
      llvm::erase_if(New.Inputs, [&](ObjectId From) {
        return Memory.object(From).Origin == Birth::Built;
      });
      New.Inputs.truncate(std::min<size_t>(New.Inputs.size(), limits::Inputs));
    }
  }
}

void Registry::called(Invocation &Call) {
  if (Call.Through != Invocation::Library)
    return;
  const bool IsView = api::returnsView(Call.How);
  derive(Call.Result, IsView ? Call.subject().Objects : Call.objects(),
         api::resultTypeOf(Call.Syntax), Call.site());
  for (const ObjectId Id : Call.Result.Objects) {
    Record &Made = record(Id);
    if (Call.How == Operation::Random || Call.How == Operation::FillRandom) {
      Made.Traits |= Trait::Random;
    } else if (Call.How == Operation::Detach) {
      Made.Traits &= ~(Trait::Trainable | Trait::FromParameter);
    } else if (Call.How == Operation::SetLayerOption) {
      Made.Settings.apply(api::settingOf(api::layerOptionOf(Call.Syntax),
                                         Engine.number(Call, 0)));
    } else if (Call.How == Operation::RequireGradients) {
      const std::optional<bool> On =
          Engine.flag(Call, api::flagOf(Call.Syntax));
      Made.Traits &= ~(Trait::Trainable | Trait::Fixed);
      Made.Traits |= On == false ? Trait::Fixed : Trait::Trainable;
      if (!On)
        Made.Traits |= Trait::Undecided;
    }
  }
}

void Registry::applySettings(const Creation &New) {
  if (const api::LayerOption First =
          api::firstOptionOf(api::classOf(New.Type), New.Written);
      First != api::LayerOption::None)
    record(New.Result.Objects.front())
        .Settings.apply(api::settingOf(First, Engine.number(New, 0)));
}

void Registry::constructedOptions(const Creation &New) {
  // A layer in options is copied, or registered by what is built from them.
  for (const ObjectId Id : Memory.only(Sort::Module, New.objects()))
    Memory.object(Id).Escaped = true;
  derive(New.Result, New.objects(), New.Type, New.Site);
  applySettings(New);
  // A device made from a name or a flag that the caller chose.
  if (const Expr *First = New.Written.empty() ? nullptr : New.Written.front();
      First && api::isDevice(New.Type) && !api::constantString(First) &&
      api::kindOf(First->getType()) == TypeKind::Other &&
      !First->getType()->isEnumeralType())
    record(New.Result.Objects.front()).Traits |= Trait::Placed;
}

} // namespace clang::nntidy::facts
