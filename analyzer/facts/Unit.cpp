#include "facts/Unit.h"

#include "facts/registry/Program.h"
#include <map>
#include <mutex>

namespace clang::nntidy::facts {
namespace {

struct Units {
  std::mutex Lock;
  std::map<const void *, Unit> ByContext;
};

} // namespace

static Units &units() {
  static Units All;
  return All;
}

static void forget(void *Context) {
  const std::scoped_lock Guard(units().Lock);
  units().ByContext.erase(Context);
}

Unit &Unit::of(ASTContext &Context) {
  const std::scoped_lock Guard(units().Lock);
  auto [Entry, IsNew] = units().ByContext.try_emplace(&Context, Context);
  if (IsNew)
    Context.AddDeallocation(forget, &Context);
  return Entry->second;
}

Unit::Unit(ASTContext &Context)
    : Context(Context),
      Trusted(!Context.getDiagnostics().hasUncompilableErrorOccurred()) {}

void Unit::setDamage(Damage Found) {
  Repairs = std::move(Found);
  Trusted = true;
}

const UserCode &Unit::code() {
  if (!Code)
    Code.emplace(Context, Repairs);
  return *Code;
}

Unit::~Unit() = default;

const Program &Unit::program() {
  if (!Runs)
    Runs = std::make_unique<Program>(code());
  return *Runs;
}

const GeneratorFacts &Unit::generator() {
  if (!Generator)
    Generator = analyseMarks(program(), registration());
  return *Generator;
}

const RegistrationFacts &Unit::registration() {
  if (!Registration)
    Registration = analyseRegistration(program());
  return *Registration;
}

ArrayRef<UpdateFacts> Unit::optimizers() {
  if (!Optimizers)
    Optimizers = analyseUpdates(program());
  return *Optimizers;
}

const TrainingFacts &Unit::training() {
  if (!Training)
    Training = analyseTraining(program());
  return *Training;
}

const TensorFacts &Unit::tensors() {
  if (!Tensors)
    Tensors = analyseTensors(code());
  return *Tensors;
}

const MemoryFacts &Unit::memory() {
  if (!Memory)
    Memory = analyseMemory(code(), tensors().Copies);
  return *Memory;
}

ArrayRef<DeadGuard> Unit::deadGuards() {
  if (!DeadGuards)
    DeadGuards = findDeadGuards(code());
  return *DeadGuards;
}

} // namespace clang::nntidy::facts
