// The facts about one translation unit, computed once for all checks.
#pragma once

#include "facts/Training.h"
#include "facts/UserCode.h"
#include "facts/marks/GeneratorFacts.h"
#include "facts/optimizers/UpdateFacts.h"
#include "facts/registry/ModuleFacts.h"
#include "facts/syntax/Guards.h"
#include "facts/tensors/TensorFacts.h"

namespace clang::nntidy::facts {

class Unit {
public:
  /// The facts of \p Context, which live as long as it does. Different contexts
  /// may be asked about on different threads.
  static Unit &of(ASTContext &Context);

  explicit Unit(ASTContext &Context);
  ~Unit();

  /// Says what was repaired, before any fact is asked for. Without this a unit
  /// with errors has no facts, since anything in it may be missing.
  void setDamage(Damage Found);

  /// False if no fact can be relied on.
  bool isTrusted() const { return Trusted; }

  const UserCode &code();
  const Program &program();
  const RegistrationFacts &registration();
  const GeneratorFacts &generator();
  ArrayRef<UpdateFacts> optimizers();
  const TrainingFacts &training();
  const TensorFacts &tensors();
  const MemoryFacts &memory();
  ArrayRef<DeadGuard> deadGuards();

private:
  ASTContext &Context;
  bool Trusted;
  Damage Repairs;
  std::optional<UserCode> Code;
  std::unique_ptr<Program> Runs;
  std::optional<RegistrationFacts> Registration;
  std::optional<GeneratorFacts> Generator;
  std::optional<TrainingFacts> Training;
  std::optional<TensorFacts> Tensors;
  std::optional<MemoryFacts> Memory;
  std::optional<std::vector<UpdateFacts>> Optimizers;
  std::optional<std::vector<DeadGuard>> DeadGuards;
};

} // namespace clang::nntidy::facts
