// Each layer of a model with its output's shape and its number of parameters,
// as data that outlives the parse.
#pragma once

#include "facts/tensors/TensorFacts.h"

namespace clang::nntidy::facts {

/// A value for a constructor, as the user wrote it.
struct GivenArgument {
  /// Of a parameter, or of a member of one. Empty if it goes by position.
  std::string Name;
  /// One, unless it is a list.
  std::vector<std::string> Values;
  bool IsList = false;
};

/// Each axis is a number, a formula, or `?`. A first one of `...` stands for
/// any number of axes.
using ShapeText = std::vector<std::string>;

struct SummaryRequest {
  /// Empty for each class that no other builds.
  std::string Class;
  std::vector<GivenArgument> Arguments;
  /// For the tensors that `forward` takes. An axis is a number or a name.
  std::vector<ShapeText> Inputs;
};

struct SummaryRow {
  std::string Key, Type;
  /// The tensors that its calls return. Equal calls stand once.
  std::vector<std::vector<ShapeText>> Outputs = {};
  /// With those of its parts, in the notation of an axis.
  std::string Parameters = {};
  /// The key under which it has been listed and counted before, if any.
  std::string SameAs = {};
  /// In the order in which they first run.
  std::vector<SummaryRow> Parts = {};

  template <typename Archive> void fields(Archive &A) {
    A(Key, Type, Outputs, Parameters, SameAs, Parts);
  }
};

struct SummaryFault {
  std::string File;
  unsigned Line = 0, Column = 0;
  std::string Message;

  template <typename Archive> void fields(Archive &A) {
    A(File, Line, Column, Message);
  }
};

struct Summary {
  std::string File;
  unsigned Line = 0;
  /// It has no key. Only its type is set unless the class `IsWanted`.
  SummaryRow Model;
  bool IsWanted = false;
  /// Another module builds it.
  bool IsPart = false;
  /// Why there is no table, if there is none.
  std::string Refusal = {};
  std::vector<ShapeText> Inputs = {};
  std::vector<SummaryFault> Faults = {};

  template <typename Archive> void fields(Archive &A) {
    A(File, Line, Model, IsWanted, IsPart, Refusal, Inputs, Faults);
  }
};

using FaultWords = llvm::function_ref<std::string(const TensorFault &)>;

/// One for each module class.
std::vector<Summary> summarize(const UserCode &Code,
                               const SummaryRequest &Asked,
                               FaultWords Describe);

} // namespace clang::nntidy::facts
