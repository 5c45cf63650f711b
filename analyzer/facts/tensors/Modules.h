// Each module's options, children and placement, and what running it does.
#pragma once

#include "facts/Answer.h"
#include "facts/tensors/Operations.h"

namespace clang::nntidy::facts {

class Modules final : public Domain {
public:
  Modules(Interpreter &Engine, Numbers &Integers, Lists &Collections,
          Tensors &Types, Faults &Reports, Operations &Applies);

  struct Layer {
    StringRef Class;
    SourceLocation Built;
    api::LayerRule Rule;
    api::Operand Options;
    api::Weights Weights;
  };

  /// One forward of a module, and what it returned.
  struct Forward {
    ObjectId Module;
    Value Result = {};
  };

  // Modules.cpp

  /// Null unless it is one of LibTorch's, and still as it was built.
  const Layer *layerOf(ObjectId Module) const;
  ListId childrenOf(ObjectId Module) const;
  /// The modules that \p Module may be, without empty holders.
  Ids existing(const Value &Module) const;
  /// Makes the dtype and device of all that there is unknown.
  void forgetPlacements();

  // Children.cpp

  /// The \p Wholes, with all that they register, at any depth.
  Ids partsOf(const Ids &Wholes, bool WithMembers) const;

  /// Whether a tensor, or a layer's `weight`, is tied to another parameter.
  Answer isTied(ObjectId Id) const {
    const auto Found = Tied.find(Id);
    return Found == Tied.end() ? Answer::No : Found->second;
  }

  // Forwards.cpp

  Value run(const Value &Module, ArrayRef<ListItem> Arguments,
            const Operations::Place &At);
  /// Lists each forward in \p Into, in the order in which they begin.
  void trace(std::vector<Forward> &Into) { Trace = &Into; }

private:
  /// The state of a layer's weights, without a shape. None on a path where the
  /// layer does not exist.
  using Placement = std::optional<TensorState>;

  // Modules.cpp
  void building(ObjectId Module) override;
  void constructed(Creation &New) override;
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Code) override;
  void stored(const Store &Change) override;
  void evaluated(const Expr *Site, Value &Found) override;
  void iterating(const CXXForRangeStmt *Site, Value &Elements) override;
  void buildLayer(ObjectId Module, const CXXRecordDecl *Class,
                  const Creation &New);
  std::optional<Value> answer(const Invocation &Call, api::ModuleCall Asked);
  std::optional<TensorState> weightOf(ObjectId Module, StringRef Name) const;
  void lose(const Ids &Objects);

  // Children.cpp
  std::optional<Value> callOnRegistry(const Invocation &Call);
  void addChildren(const Value &Parent, ListId New);
  ListId childrenFrom(ArrayRef<ListItem> Given);
  void registerMarked(ObjectId Module, const CXXRecordDecl *Class);
  void tie(const Invocation &Call);
  ListId markedChildren(const Value &Member, QualType Type,
                        const ListItem &Named);
  void move(const Value &Module, const api::Operand &To, SourceLocation Site);
  void place(ObjectId Id, const api::Operand &To, SourceLocation Site);
  void load(const Invocation &Call);

  // Sequences.cpp
  void checkSequence(ListId Sequence, size_t Given,
                     const Operations::Place &At);

  // Forwards.cpp
  Value runEach(size_t Count,
                llvm::function_ref<Value(size_t, ArrayRef<ListItem>)> Run,
                ArrayRef<ListItem> Arguments, bool MayDependOnInput);
  Value runOne(ObjectId Module, ArrayRef<ListItem> Arguments,
               const Operations::Place &At);
  Value runLayer(ObjectId Module, ArrayRef<ListItem> Arguments,
                 Operations::Place At);
  Value runSequence(ListId Layers, SmallVector<ListItem, 4> Arguments,
                    const Operations::Place &At, bool IsFirst);
  bool isRepetition(const Invocation &Call);
  Value unknownResult(const Operations::Place &At);

  Numbers &Integers;
  Lists &Collections;
  Tensors &Types;
  Faults &Reports;
  Operations &Applies;
  std::map<ObjectId, Layer> Layers;
  /// The function of an `nn::Functional`, and the arguments that it adds.
  llvm::DenseMap<ObjectId, SmallVector<ListItem, 4>> Functions;
  PathMap<ObjectId, std::optional<ListId>> Children;
  PathMap<ObjectId, Placement> Placements;
  PathMap<ObjectId, bool> Lost;
  Ids RegisteredTensors;
  llvm::DenseMap<ObjectId, Answer> Tied;
  llvm::DenseSet<std::pair<ObjectId, SourceKey>> Generated;
  llvm::DenseSet<std::pair<const Expr *, ObjectId>> Ran;
  std::vector<Forward> *Trace = nullptr;
  unsigned Depth = 0;
};

/// The overloads of `forward` that a call on a \p Class finds.
SmallVector<const FunctionDecl *, 1> forwardsOf(const CXXRecordDecl *Class);

} // namespace clang::nntidy::facts
