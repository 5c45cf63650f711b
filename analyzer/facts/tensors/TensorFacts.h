// What is wrong with the shapes, dtypes, devices and values of tensors.
#pragma once

#include "api/tensors/Layouts.h"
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
  /// A constructor's flag that it takes, and with which value.
  const ParmVarDecl *Flag = nullptr;
  bool IsFlagSet = false;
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

/// Memory that is read as dense, and is not.
struct StridedRead {
  Moment At;
  /// The `data_ptr()`, and the operation that gave the tensor its layout.
  const CallExpr *Taken;
  SourceLocation From;
  bool IsPermuted;
};

/// A tensor that does not fit the image that it is made from.
struct ImageFault {
  enum Kind { WrappedAsPlanes, ViewedAsPlanes, Transposed, AxisMoved };
  Kind What;
  Moment At;
  /// Where it gets its channels.
  SourceLocation From;
};

/// A `from_blob` whose dtype is not that of its memory.
struct MisreadBlob {
  Moment At;
  api::Dtype Has, ReadAs;
  /// Where an image gets its dtype.
  SourceLocation From = {};
};

struct UndefinedUse {
  Moment At;
  const Expr *Tensor;
  /// Where it is made with no value.
  SourceLocation From;
};

/// A layer that a `Sequential` cannot call, or whose result it cannot return.
struct SequenceFault {
  enum Kind { NextInput, Result, DefaultArgument };
  Kind What;
  Moment At;
  const CXXRecordDecl *Layer;
  SourceLocation Built;
  QualType Given = {}, Wanted = {};
};

/// Whether each conversion copies, in all the runs that reach it.
class Conversions {
public:
  void add(const Expr *Site, api::Copying How) { add(Site->getExprLoc(), How); }
  void add(const Conversions &More) {
    for (const auto &[Site, How] : More.BySite)
      add(Site, How);
  }
  api::Copying operator[](const Expr *Site) const {
    return BySite.lookup(Site->getExprLoc());
  }

private:
  void add(SourceLocation Site, api::Copying How) {
    if (api::Copying &Known = BySite.try_emplace(Site, How).first->second;
        Known != How)
      Known = api::Copying::Unknown;
  }

  llvm::DenseMap<SourceLocation, api::Copying> BySite;
};

struct TensorFacts {
  std::vector<TensorFault> Faults;
  std::vector<SilentBroadcast> Broadcasts;
  std::vector<WrongLossInput> LossInputs;
  std::vector<StridedRead> StridedReads;
  std::vector<ImageFault> Images;
  std::vector<MisreadBlob> MisreadBlobs;
  std::vector<UndefinedUse> UndefinedUses;
  std::vector<SequenceFault> Sequences;
  Conversions Copies;
};

TensorFacts analyseTensors(const UserCode &Code);

} // namespace clang::nntidy::facts
