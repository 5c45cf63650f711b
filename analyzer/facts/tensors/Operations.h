// Applies the rules of `api/tensors/` to the calls of a run.
#pragma once

#include "facts/tensors/Meanings.h"

namespace clang::nntidy::facts {

class Operations final : public Domain {
public:
  Operations(Interpreter &Engine, Numbers &Integers, Lists &Collections,
             Tensors &Types, Faults &Reports, api::Surroundings Start);

  /// Where an operation is applied.
  struct Place {
    const Expr *Site;
    /// Null for a single tensor.
    QualType Result = {};
    /// Null where the operands are not written out.
    const Invocation *Call = nullptr;
    /// The class of its layer, and where that was built.
    StringRef Layer = {};
    SourceLocation Built = {};

    /// Where its layer was built, or else the call.
    SourceLocation maker() const {
      return Built.isValid() ? Built : Site->getExprLoc();
    }
  };

  api::Application begin(StringRef Name) {
    return {Name, *Around, Integers.symbolCount()};
  }
  Value apply(const api::Rule &How, api::Application &Use, const Place &At);
  /// Nothing if \p Function has no rule. A receiver is the first of \p Given.
  std::optional<Value> call(const FunctionDecl *Function,
                            const api::TensorOperation &Does,
                            ArrayRef<ListItem> Given, const Place &At);

  api::Dtype defaultDtype() const { return (*Around).DefaultDtype; }
  bool mayAutocast() const { return (*Around).MayAutocast; }
  void setAutocast(bool MayBeOn);
  /// Whether any tensor was taken to have a batch.
  bool hasPresumed() const { return HasPresumed; }
  void finish(const Ids &) override { Values.finish(); }

private:
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Code) override;

  TensorState stateFor(const api::TensorType &Result, const api::Rule &How,
                       api::Application &Use, const Place &At);
  void followMemory(const api::Rule &How, api::Application &Use,
                    const Expr *Site);
  Value pack(QualType Type, ArrayRef<ObjectId> &Results, bool ListsAll);
  Value writeInPlace(const Value &Subject, const Value &Result, bool Reshapes);
  HostFactory factoryAt(const Expr *Site, const api::TensorType &Made);

  Numbers &Integers;
  Lists &Collections;
  Tensors &Types;
  Faults &Reports;
  Meanings Values;
  PathValue<api::Surroundings> Around;
  /// The tensors that each may be the very same as.
  llvm::DenseMap<ObjectId, Ids> Twins;
  bool HasPresumed = false;
};

/// The arguments of \p Given, with their types.
SmallVector<ListItem, 4> itemsOf(const Operands &Given);

} // namespace clang::nntidy::facts
