// The program's integers as sizes, and the tests that may guard an operation.
#pragma once

#include "api/tensors/TensorType.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

class Numbers final : public Domain {
public:
  explicit Numbers(Interpreter &Engine);

  api::Size sizeOf(TermId Id) const;
  TermId termOf(const api::Size &Length);
  /// With all that has been learned of its symbols on this path.
  api::Size resolved(const api::Size &Length) const;
  void learn(unsigned Symbol, const api::Size &Length);
  api::Size fresh(StringRef Name = {}) { return api::Size({++Axes, Name}); }
  unsigned &symbolCount() { return Axes; }

  /// The answer to a question about tensors or layers that is not followed.
  /// Code under a test of it may never run with what is known of them.
  TermId doubtful();
  /// The answers to questions about devices.
  TermId isOnHost();
  TermId hasOtherDevice();
  /// The program names a device other than the CPU here.
  void noteOtherDevice();

  /// Whether the operation here may be guarded against what is wrong with it.
  bool mayBeGuarded() const;
  /// Whether it may run only where the CPU was chosen.
  bool mayBeOnlyOnHost() const;

private:
  void called(Invocation &Call) override;
  void evaluated(const Expr *Site, Value &Found) override;
  void presumed(TermId Test) override;

  std::optional<bool> compare(const Term &Test) const;
  TermId aboutDevices();
  TermId compute(const Invocation &Call);
  TermId lookUp(const Expr *Site);
  void collectSymbols(TermId Root, llvm::DenseSet<TermId> &Into) const;
  Ids holding() const { return State.Tests.holdingAt(State.Tests.here()); }

  Terms &Table;
  unsigned Axes = 0;
  /// The terms that stand for the sizes of tensors.
  llvm::DenseMap<TermId, api::Size> Measured;
  PathMap<unsigned, api::Size> Learned;
  llvm::DenseSet<TermId> Doubtful, DeviceSymbols, DeviceTests, OnHost;
  TermId HasOtherDevice = 0;
  /// The symbol for each setting that is read by its key.
  std::map<std::pair<CellId, std::string>, TermId> Settings;
};

} // namespace clang::nntidy::facts
