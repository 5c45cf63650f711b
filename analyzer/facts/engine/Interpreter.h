// Follows code once, in order, to learn which object ends up where. Both sides
// of a branch are taken, a loop runs once, and visible calls are entered.
#pragma once

#include "facts/engine/Run.h"
#include "clang/AST/StmtCXX.h"
#include <map>

namespace clang::nntidy::facts {

/// What an expression evaluates to.
struct Value {
  Ids Objects = {};
  /// The cells that it names, if it can be assigned to.
  Ids Cells = {};
  /// It names an element of those cells, and not the whole.
  bool IsElement = false;
  /// The text of a constant string that a caller passed.
  std::optional<StringRef> Text = std::nullopt;

  void add(const Value &Other);
};

class Interpreter {
public:
  Interpreter(const UserCode &Code, Run &Result)
      : Code(Code), Result(Result), Memory(Result.Memory) {}

  virtual ~Interpreter() = default;

  void startConstructor(const CXXRecordDecl *Class,
                        const CXXConstructorDecl *Constructor);
  void startFunction(const FunctionDecl *Function);

protected:
  /// A place that `return`, `break` or `continue` jumps to.
  struct Exit {
    Heap::Mark Start;
    std::vector<Heap::Changes> Paths = {};
  };

  struct Frame {
    const FunctionDecl *Function;
    Ids Self;
    Exit Return;
    Value Returned = {};
    std::vector<Exit *> Breaks = {}, Continues = {};
    /// The statement of its body that is running.
    const Stmt *Current = nullptr;
  };

  /// The pass of a loop that is running.
  struct Repetition {
    const Stmt *Site;
    const Exit *NextPass;
    unsigned Conditions;
    size_t Frames;
    ObjectId FirstObject;
    CellId FirstCell;
    bool IsFirstPass;
    bool ReleasesNames = false;
  };

  struct Operands {
    Value Receiver;
    SmallVector<Value, 4> Arguments;

    Ids objects() const;
  };

  // Statements.cpp
  void execute(const Stmt *S);
  virtual void executeControl(const Stmt *S);
  void branch(ArrayRef<llvm::function_ref<void()>> Alternatives);
  void loop(const Stmt *Site, const Stmt *Body, const Stmt *Increment,
            const Value &Elements = {});
  /// Returns how many passes to run. If several, the loop is never skipped.
  virtual unsigned beginLoop(const Stmt *Site, const Value &Elements) {
    return 1;
  }
  virtual void endLoop() {}
  /// Whether nothing since the start of the innermost loop's pass could skip
  /// this.
  bool isInEveryPass() const;
  void executeSwitch(const SwitchStmt *Switch);
  void executeRangeFor(const CXXForRangeStmt *For);
  void leaveTo(Exit &Target);
  void arriveAt(Exit &Target);

  // Expressions.cpp
  Value evaluate(const Expr *E);
  virtual Value evaluateNode(const Expr *E);
  void keepOfType(Ids &Objects, QualType Type) const;
  Value evaluateLambda(const LambdaExpr *Lambda);
  Value variable(const ValueDecl *Variable);
  Value member(const Value &Base, const FieldDecl *Field);
  Value read(Value Place);
  void bind(const ValueDecl *Variable, const Value &To, const Expr *Site);
  virtual void declare(const VarDecl *Variable);
  Value assign(const Expr *Site, const Expr *Target, const Expr *Source);
  void store(const Value &Target, const Ids &Objects, const Expr *Site,
             Heap::Update How);

  // Construction.cpp
  Ids materialize(QualType Type, Birth Origin, const Expr *Site,
                  const ValueDecl *Source = nullptr);
  Value initialize(QualType Type, const Expr *Initializer);
  virtual Value construct(QualType Type, const CXXConstructorDecl *Constructor,
                          ArrayRef<const Expr *> Arguments, const Expr *Site);
  void noteCopies(ArrayRef<const Expr *> Arguments, const Ids &Objects);
  Value defaultElement(QualType Collection, const Expr *Site);
  Value constructModule(const CXXRecordDecl *Class, const Operands &Given,
                        const Expr *Site);
  Value constructStruct(const CXXRecordDecl *Class,
                        const CXXConstructorDecl *Constructor,
                        const Operands &Given, const Expr *Site);
  void runConstructor(ObjectId Self, const CXXRecordDecl *Class,
                      const CXXConstructorDecl *Constructor,
                      ArrayRef<Value> Arguments);
  void initializeBase(ObjectId Self, QualType Base, const Expr *Initializer);
  void initializeMembers(ObjectId Self, const CXXRecordDecl *Class,
                         const CXXConstructorDecl *Definition);
  void initializeMember(ObjectId Self, const FieldDecl *Field,
                        const Ids &Objects, const Expr *Site);

  // Calls.cpp
  SmallVector<Value, 4> evaluateAll(ArrayRef<const Expr *> Expressions);
  SmallVector<Value, 4> unknownArguments(const FunctionDecl *Function);
  virtual Value call(const api::Call &C);
  bool canEnter(const FunctionDecl *Definition) const;
  Value enter(const FunctionDecl *Definition, Ids Self,
              ArrayRef<Value> Arguments,
              llvm::function_ref<void()> Prologue = nullptr);
  std::optional<Value> callClosures(const Ids &Closures,
                                    const FunctionDecl *Instance,
                                    ArrayRef<Value> Arguments);
  const FunctionDecl *overrideFor(const api::Call &C,
                                  const Ids &Receiver) const;
  Value callPastLimit(const api::Call &C, const FunctionDecl *Definition,
                      Operands Given);
  /// Notes the limit that keeps \p Definition from being entered, unless that
  /// does nothing which this run follows. Returns whether it does something.
  bool missesActions(const FunctionDecl *Definition) const;
  virtual Action followedActions() const {
    return Action::MovesState | Action::Configures | Action::HandsOver;
  }
  void noteLimit(const Twine &Reason) const;
  bool offersRegistry(ObjectId Id, bool IsReceiver) const;
  virtual Value callUnseen(const api::Call &C, const Operands &Given);
  void escape(const Ids &Objects);
  void escapeMembers(const Ids &Owners);
  void giveUp();

  // LibraryCalls.cpp
  virtual Value callLibrary(const api::Call &C, Operands &Given);
  Value registerIn(const api::Call &C, api::Operation How,
                   const Operands &Given);
  void addChildren(const Ids &Owners, const Ids &Objects);
  Value registryOf(const Value &Owner, QualType Type, const Expr *Site);
  Value cloneModules(const api::Call &C, const Ids &Originals);
  Value callWithCallbacks(const api::Call &C, const Operands &Given,
                          const Value &Elements);
  Value compute(QualType Type, const Ids &Inputs, const Expr *Site);
  Value requireGradients(const api::Call &C, const Operands &Given);

  // Names.cpp
  CellId registrationsOf(ObjectId Owner, StringRef Key);
  void claimName(Registration &Call, bool OnElement);
  void releaseNames(const Ids &Owners);
  void noteIfEmpty(const Expr *Holder, const Value &Held, const Expr *Site,
                   bool Registers);
  void noteGrowth(const Value &Collection, const Expr *Site);

  // Generated.cpp
  CellId callsOf(const CXXRecordDecl *Class);
  Answer hasGenerated(const CXXRecordDecl *Class);
  void registerMarked(const CXXRecordDecl *Class, const Value &Self,
                      Generation &Call);
  void registerMembers(const api::Call &C, const Value &Self);

  Frame &frame() { return *Frames.back(); }

  /// Past these limits a call counts as not visible, so that recursion and call
  /// trees that fan out end quickly. Steps count only inside calls.
  static constexpr unsigned MaxCallDepth = 16;
  static constexpr unsigned MaxSteps = 200'000;
  /// Statements and expressions nested deeper make their objects unknown.
  static constexpr unsigned MaxNesting = 600;

  const UserCode &Code;
  Run &Result;
  Heap &Memory;
  std::vector<Frame *> Frames;
  llvm::DenseMap<const ValueDecl *, Value> Variables;
  /// Cells that stand for copies of a registry's handles, with the cells that
  /// the registry's module was read from.
  llvm::DenseMap<CellId, Ids> RegistryCopies;
  llvm::DenseMap<SourceKey, CellId> GenerationCells;
  std::map<std::pair<ObjectId, StringRef>, CellId> NameCells;
  std::vector<Repetition> Repetitions;
  /// How many branches lie around what is running.
  unsigned Conditions = 0;
  bool Reachable = true;
  bool GaveUp = false;
  unsigned Steps = 0;
  unsigned Nesting = 0;
};

} // namespace clang::nntidy::facts
