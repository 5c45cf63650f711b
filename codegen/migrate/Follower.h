// Follows one path through a constructor.
#pragma once

#include "codegen/migrate/Construction.h"
#include <deque>

namespace clang::nntidy::migrate {

class Follower {
public:
  /// Paths past this many rule the class out.
  static constexpr size_t MaxPaths = 4096;
  /// A loop whose count is not known runs up to this often. Keys are made by
  /// adding and subtracting alone, so what holds that far holds for any count.
  static constexpr unsigned OpenIterations = 3;
  static constexpr unsigned MaxIterations = 1024, MaxDepth = 16;

  /// \p Choices say which way to go at each test that is not decided. Those
  /// that they lack are added, as true.
  Follower(const facts::UserCode &Code, const CXXRecordDecl *Class,
           std::vector<bool> &Choices, Construction &All)
      : Code(Code), Class(Class), Choices(Choices), All(All) {}

  /// Adds an ending, unless the path throws.
  Refused follow(const CXXConstructorDecl *Constructor);

private:
  struct Value {
    enum class Kind : uint8_t { Symbol, Integer, Text, Object, List };
    Kind Is = Kind::Symbol;
    /// An integer, the index of an object, or what is added to a symbol.
    int64_t Number = 0;
    /// A text, or an expression that is the same for equal symbols.
    std::string Word = {};
    std::vector<Value *> Items = {};
  };
  using Kind = Value::Kind;
  enum class Flow : uint8_t { Next, Break, Continue, Return, Stop };

  // Construction.cpp
  void construct(const CXXConstructorDecl *Constructor);
  void runBody(const FunctionDecl *Definition);
  void finishStep(Step Done);
  void finish();
  Value initialValue(const FieldDecl *Field, const Expr *Initializer);
  void refuse(SourceLocation Site, const Twine &Reason, bool IsUnseen = false);
  bool hasStopped() const { return Stopped; }

  // Statements.cpp
  Flow run(const Stmt *S);
  Flow runLoop(const Stmt *Loop, const Expr *Test, const Stmt *Body,
               const Expr *Increment);
  Flow runRange(const CXXForRangeStmt *Loop);
  Flow runSwitch(const SwitchStmt *Switch);
  void declare(const VarDecl *Variable, const Expr *Initializer);
  bool matters(const Stmt *S) const;
  void skip(const Stmt *S);
  bool holds(const Expr *Test);
  bool choose(const std::string &Test, bool CanHold = true);
  bool decide(StringRef Test, bool CanHold = true);
  int64_t count(const Value &Bound);

  // Expressions.cpp
  Value evaluate(const Expr *E);
  Value evaluateUnary(const UnaryOperator *Unary);
  Value evaluateBinary(const BinaryOperator *Binary);
  Value assign(const Expr *Target, const Expr *Source, BinaryOperatorKind How);
  Value capture(const LambdaExpr *Lambda);

  // Arithmetic.cpp
  Value combine(BinaryOperatorKind Operator, const Value &Left,
                const Value &Right);
  static Value compare(BinaryOperatorKind Operator, Value Left, Value Right);
  Value resolved(const Value &Held) const;
  static std::string wordOf(const Value &Held);
  static Value integer(int64_t Number) { return {Kind::Integer, Number}; }

  // Values.cpp
  Value evaluateAs(QualType Type, const Expr *E);
  Value build(QualType Type, ArrayRef<const Expr *> Arguments);
  Value *placeOf(const Expr *E);
  Value *cellOf(const ValueDecl *Name);
  Value *elementOf(const Expr *List, const Expr *Index, bool Back);
  Value *listIn(const Expr *E);
  Value *keep(const Value &Held);
  Value copyOf(Value Held);
  Value unknown(QualType Type);
  Value object(Object::Fill Holds);
  void forget(const ValueDecl *Name);
  void touch(const Value &Held);
  bool isFull(const Value &Held);

  // Calls.cpp
  Value call(const api::Call &C);
  Value registerIn(const api::Call &C, api::Role Role);
  Value callOnThis(const api::Call &C);
  void bind(const FunctionDecl *Definition, ArrayRef<const Expr *> Arguments);
  std::optional<Value> callOnList(const api::Call &C);
  std::optional<Value> callOnHandle(const api::Call &C);
  std::optional<Value> callOnContainer(const api::Call &C);
  Value callOther(const api::Call &C);
  void observe(SourceLocation Site);
  bool isParameter(const Value &Held) const;

  const facts::UserCode &Code;
  const CXXRecordDecl *Class;
  std::vector<bool> &Choices;
  Construction &All;

  Ending Result;
  Refused Failure;
  /// It was refused, or threw.
  bool Stopped = false;
  size_t Chosen = 0;
  llvm::StringMap<bool> Decided;
  /// How many tests of the form `3<n` have held for each symbol `n` in loops.
  llvm::StringMap<unsigned> Raised;
  std::deque<Value> Cells;
  llvm::DenseMap<facts::SourceKey, Value *> Names;
  /// What a lambda may change whenever it is called.
  llvm::DenseSet<facts::SourceKey> Volatile;
  unsigned Symbols = 0, Loops = 0;
  SmallVector<const FunctionDecl *, 4> Running;
  Value Returned;
  bool InInitializer = false, LambdaObserves = false;
  /// After a loop was cut short, a count may be higher than it seems. A branch
  /// on integers then goes both ways.
  bool HasOpenLoop = false, InBranchTest = false;
};

} // namespace clang::nntidy::migrate
