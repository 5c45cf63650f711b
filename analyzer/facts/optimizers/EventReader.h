// Turns statements into events.
#pragma once

#include "api/Operations.h"
#include "facts/optimizers/Flows.h"

namespace clang::nntidy::facts {

/// A constant as a test sees it: a null pointer is 0, and an address is 1.
std::optional<int64_t> testedValue(const Expr *E, const ASTContext &Context);

/// Appends the events of one statement after another to a path in a flow. A
/// visible call adds a copy of the callee's flow, in the caller's terms.
class EventReader {
public:
  EventReader(Flows &All, const FunctionDecl *Function,
              const PlaceResolver &Places, Flow &Result)
      : All(All), Code(All.code()), Function(Function), Places(Places),
        Result(Result), Top(Result.add({})) {}

  /// The node before the function's first statement.
  NodeId top() const { return Top; }

  void continueFrom(NodeId Node) { Last = Node; }
  NodeId last() const { return Last; }
  void append(Event New, LoopId In);

  /// Reads \p S alone. The CFG lists its operands before it.
  void read(const Stmt *S, LoopId In);
  void readInitializer(const CXXCtorInitializer *Initializer);

  bool isAssigned(const DeclRefExpr *Name) const {
    return Places.isAssigned(Name->getDecl());
  }

private:
  /// A call, as far as splicing it needs.
  struct Invocation {
    const FunctionDecl *Definition;
    SourceLocation Site;
    Place Receiver = {};
    ArrayRef<const Expr *> Arguments = {};
  };

  // EventReader.cpp
  void append(Event New) { append(std::move(New), Loop); }
  void readCall(const api::Call &C);
  void readDefinition(const Place &Target, const Expr *Value, QualType Type,
                      SourceLocation Site);

  // TrainingCalls.cpp
  void appendOn(EventKind Kind, const api::Call &C);
  bool readOperation(const api::Call &C, api::Operation How);
  void readGradientWrite(const api::Call &C);
  void readStep(const api::Call &C);

  // Splicing.cpp
  bool splice(const Invocation &Call);
  void readCallbacks(const api::Call &C, api::Operation How);
  void readCallOperator(const api::Call &C);
  void readRecursion(const api::Call &C);

  // UnseenCode.cpp
  void appendAnything(SourceLocation Site, Route Through = Route::Direct);
  void readUnseenCall(const api::Call &C);
  void readUnseen(const Expr *Operand, SourceLocation Site, bool MayChange);
  void readConstruction(const CXXConstructExpr *Construction);
  void noteLent(ArrayRef<const Expr *> Arguments);
  bool isIdle(const CXXMethodDecl *Method);

  Flows &All;
  const UserCode &Code;
  const FunctionDecl *Function;
  const PlaceResolver &Places;
  Flow &Result;
  NodeId Top;
  NodeId Last = Flow::Entry;
  LoopId Loop = 0;
  size_t Spliced = 0;
};

} // namespace clang::nntidy::facts
