// Follows what a tensor's values are from the operation that makes them to the
// loss or the score that they end in.
#pragma once

#include "facts/tensors/Faults.h"

namespace clang::nntidy::facts {

class Meanings {
public:
  Meanings(const Numbers &Integers, Tensors &Types, Faults &Reports)
      : Integers(Integers), Types(Types), Reports(Reports) {}

  /// The meaning of the result of \p Use, which has been applied. \p Maker is
  /// where its layer was built, or else the call.
  Meaning follow(const api::Rule &How, api::Application &Use, const Expr *Site,
                 SourceLocation Maker, const Invocation *Call);

  /// The values of \p Tensor are changed in place, and so are those of its
  /// views.
  void overwrite(ObjectId Tensor);
  /// \p Tensor goes where it may be meant as a matrix.
  void useAsMatrix(ObjectId Tensor);

  void finish();

private:
  struct Output {
    SourceLocation Layer;
    bool IsOverwritten = false;
    std::optional<Moment> CutAtHalf = std::nullopt;
    SourceLocation Trained = {};
    bool IsNormalizedByHand = false;
    SmallVector<WrongLossInput, 0> Misuses = {};
  };
  struct Square {
    SilentBroadcast Fault;
    bool IsMatrix = false;
    /// An earlier one that it is combined with, and whose end it shares.
    unsigned Joins = 0;
  };

  unsigned followSquare(const api::Rule &How, api::Application &Use,
                        const Expr *Site, const Invocation *Call);
  SilentBroadcast broadcastIn(api::Application &Use, const Expr *Site,
                              const Invocation *Call);
  bool isOnPurpose(const api::Application &Use, const Expr *Site) const;
  void judgeLoss(api::Application &Use, const Expr *Site, const Meaning &Input);

  const Numbers &Integers;
  Tensors &Types;
  Faults &Reports;
  /// The first of each stands for none.
  std::vector<Output> Outputs{1};
  std::vector<Square> Squares{1};
};

} // namespace clang::nntidy::facts
