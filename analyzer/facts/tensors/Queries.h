// Answers what a program asks of its tensors, and follows pointers into them.
#pragma once

#include "facts/tensors/Faults.h"

namespace clang::nntidy::facts {

class Queries final : public Domain {
public:
  Queries(Interpreter &Engine, Numbers &Integers, Lists &Collections,
          Tensors &Types, Faults &Reports)
      : Domain(Engine), Integers(Integers), Collections(Collections),
        Types(Types), Reports(Reports) {}

private:
  // Queries.cpp
  void calling(Invocation &Call) override;
  Value answer(const Invocation &Call, api::Query Asked, api::Operand Tensor);
  Value answerOfPlacement(const Invocation &Call, api::Query Asked,
                          const api::Operand &Known);
  TermId sizeAt(const Invocation &Call, api::Operand &Tensor);
  TermId isDefined(const Value &Tensor);

  // Pointers.cpp
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void indexed(const Value &Whole, TermId Index, QualType, Value &) override;
  void evaluated(const Expr *Site, Value &Found) override;
  Value access(const Invocation &Call, api::Query Asked, api::Operand &Tensor);
  void readThrough(const Ids &Objects, const Expr *Site);
  void readAsDense(const Ids &Objects, const Expr *Site);
  void readByIndex(const ArraySubscriptExpr *Site);
  void wrapInImage(const Creation &New);
  void checkBlob(const Invocation &Call);

  struct Pointer {
    /// A tensor that stands for the memory.
    api::Operand Into;
    const FunctionDecl *TakenIn;
    const CallExpr *Site = nullptr;
  };

  Numbers &Integers;
  Lists &Collections;
  Tensors &Types;
  Faults &Reports;
  llvm::DenseMap<ObjectId, Pointer> Pointers;
  /// What the subscript that is being evaluated is applied to.
  Ids Subscripted;
  TermId Subscript = 0;
  /// The sizes that were asked of tensors whose rank is not known.
  llvm::DenseMap<std::pair<ObjectId, TermId>, TermId> Unplaced;
};

} // namespace clang::nntidy::facts
