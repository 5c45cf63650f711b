// What is wrong with the shapes, dtypes, devices and values of tensors.
#pragma once

#include "api/tensors/Losses.h"
#include "api/tensors/Models.h"
#include "api/tensors/Uses.h"
#include "facts/optimizers/UpdateFacts.h"

namespace clang::nntidy::facts {

/// One of the tensors in a fault.
struct TensorSide {
  std::string Shape;
  api::Dtype Element = api::Dtype::Unknown;
  api::Device Place = api::Device::Unknown;
  /// Where it got the property that is at fault.
  SourceLocation From = {};
  /// Null unless it is an operand of the call.
  const Expr *Written = nullptr;
  /// The layer, if it is a layer's weight.
  StringRef Layer = {};
  /// Of its parameter, such as `target`; empty for the operation's own input.
  StringRef Role = {};
};

/// A factory in a module's method that is given no device.
struct HostFactory {
  const CallExpr *Site = nullptr;
  /// A tensor that is on the other device.
  const ParmVarDecl *Input = nullptr;
  bool HasInputsDtype = false;
};

/// An operation that must throw, or crash.
struct TensorFault {
  api::Problem What;
  Moment At;
  /// A function, or a layer's class.
  StringRef Operation;
  std::string Given = {}, Wanted = {};
  std::optional<TensorSide> First = std::nullopt, Second = std::nullopt;
  HostFactory Factory = {};
};

/// (N, 1) against (N).
struct SilentBroadcast {
  Moment At;
  TensorSide Column, Row;
  /// Where the square becomes one number; invalid if that is the same call.
  SourceLocation Reduced = {};
};

struct WrongLossInput {
  enum Kind { RawOutput, LogitsAtHalf, OverBatch };
  Kind What;
  Moment At;
  StringRef Loss;
  /// The layer or the softmax that made the tensor.
  SourceLocation From;
  /// The loss that logits also go to.
  SourceLocation Trained = {};
};

struct TensorFacts {
  std::vector<TensorFault> Faults;
  std::vector<SilentBroadcast> Broadcasts;
  std::vector<WrongLossInput> LossInputs;
};

TensorFacts analyseTensors(const UserCode &Code);

} // namespace clang::nntidy::facts
