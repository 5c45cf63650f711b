// The domain that follows the options of optimizers and their groups.
#pragma once

#include "api/Optimizers.h"
#include "facts/engine/Interpreter.h"
#include "facts/optimizers/OptimizerFacts.h"

namespace clang::nntidy::facts {

class OptimizerOptions final : public Domain {
public:
  OptimizerOptions(Interpreter &Engine, OptimizerFacts &Facts)
      : Domain(Engine), Facts(Facts) {}

  /// Whether any options among \p Objects may have a momentum.
  bool hasMomentum(const Ids &Objects) const;

private:
  struct Setting {
    const Expr *Site;
    std::optional<double> Number;
  };

  /// Options that the program makes itself.
  struct Made {
    const CXXRecordDecl *Class = nullptr;
    llvm::MapVector<StringRef, Setting> Settings;
  };

  /// What `param_groups()` or `defaults()` returns, a part of it, or a copy.
  struct View {
    api::OptionsAccess From;
    /// The variables that it was copied from.
    Ids Originals;
  };

  /// An option that is lost, unless its function sets one on a real group, or
  /// hands the copy on to become a group again.
  struct Suspect {
    LostOption Where;
    const FunctionDecl *In;
    std::optional<CellId> Copy = std::nullopt;
  };

  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void stored(const Store &Change) override;
  void finish(const Ids &Survivors) override;
  const View *viewIn(const Ids &Objects) const;
  Value addView(View New, const Expr *Site);
  void handOn(const Value &Given);
  void setOnView(const Invocation &Call, StringRef Option,
                 api::OptionsAccess From);
  void compare(const Ids &Groups, const Made &Shared);

  OptimizerFacts &Facts;
  std::map<ObjectId, Made> Options;
  /// The options of each optimizer itself.
  std::map<ObjectId, Made> Shared;
  llvm::DenseMap<ObjectId, View> Views;
  std::vector<Suspect> Suspects;
  Ids HandedOn;
  llvm::SmallPtrSet<const FunctionDecl *, 2> SetGroups, AddGroups;
};

} // namespace clang::nntidy::facts
