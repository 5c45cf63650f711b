// The engine. It follows code once, in order, to learn which object ends up
// where: it takes both sides of a branch, and enters visible calls. What that
// means for a model is left to the domains.
#pragma once

#include "api/Types.h"
#include "facts/engine/Domain.h"

namespace clang::nntidy::facts {

struct RunOptions {
  enum Iterations {
    AtMostOnce,
    Once,
    Twice, ///< So that the second iteration meets what the first left.
    /// As often as its test says. This makes it an *exact* run, in which a
    /// domain knows each element of a collection, and an object that is not
    /// known stands wherever a value may have changed.
    Counted,
  };
  /// For the dump.
  StringRef Purpose;
  Iterations Loops;
  /// A call that cannot be entered loses nothing unless it may do one of these.
  Action Follows;
  /// Whether it follows the constructors of the user's modules that it builds.
  bool BuildsModules;
  /// The steps that an exact run spends on counting out one nest of loops.
  unsigned LoopSteps = 0;
  /// Whether the domains are told of each expression and statement.
  bool TellsAll = Loops == Counted;
};

class Interpreter {
public:
  /// A place that `return`, `break`, `continue` or `goto` leads to.
  struct Exit {
    Paths::Mark Start;
    /// How many scopes stay open.
    size_t Scopes;
    std::vector<Paths::Changes> Arrivals = {};
  };

  struct Frame {
    /// Null for an implicit constructor.
    const FunctionDecl *Function;
    Ids Self;
    /// The call in the frame before.
    const Expr *Site;
    Exit Return;
    std::optional<Value> Returned = std::nullopt;
    std::vector<Exit *> Breaks = {}, Continues = {};
    std::map<const LabelDecl *, std::vector<Paths::Changes>> Jumps = {};
    /// The statement of its body that is running.
    const Stmt *Current = nullptr;
    unsigned Conditions = 0;
  };

  struct Iteration {
    LoopId Id;
    const Stmt *Site;
    bool IsFirst;
    /// Objects and cells from these on were made in it.
    ObjectId FirstObject;
    CellId FirstCell;
    const Exit *Next;
    unsigned Conditions;
    size_t Frames;
    /// Only a jump leaves it.
    bool IsEndless = false;
    /// The terms of the variables that a `for` declares.
    Ids Counters = {};
  };

  /// The iteration of an exact run that stands for all the later ones.
  struct LastIteration {
    /// The earlier ones made the objects from the first of these to the second.
    ObjectId LoopStart, Start;
    unsigned Tests;
  };

  Interpreter(const UserCode &Code, Run &State, RunOptions Options)
      : Code(Code), State(State), Memory(State.Memory), Table(State.Table),
        Known(State.Known), Options(Options) {}

  // Starting and ending a run: Roots.cpp.

  /// Follows \p Function, with nothing known about its arguments and members.
  void runFunction(const FunctionDecl *Function);
  /// Builds a \p Class; a null \p Constructor is the implicit one.
  void runConstruction(const CXXRecordDecl *Class,
                       const CXXConstructorDecl *Constructor) {
    runConstruction(Class, Constructor, unknownArguments(Constructor));
  }
  ObjectId runConstruction(const CXXRecordDecl *Class,
                           const CXXConstructorDecl *Constructor,
                           ArrayRef<Value> Arguments);
  /// Calls \p Method on \p Self, with nothing known about its arguments.
  void runMethod(const FunctionDecl *Method, ObjectId Self);
  /// Lets the domains draw their conclusions, unless the run gave up.
  void finish();

  // Where the run is.

  Paths &paths() { return State.Branches; }
  ArrayRef<const Frame *> frames() const {
    return {Frames.data(), Frames.size()};
  }
  const FunctionDecl *function() const { return Frames.back()->Function; }
  /// The call in the first function that leads here; invalid in that function.
  SourceLocation via() const;
  /// The innermost loop's; null outside any loop.
  const Iteration *iteration() const {
    return Iterations.empty() ? nullptr : &Iterations.back();
  }
  /// Whether a loop around this point has a second iteration to come.
  bool isInFirstIteration() const {
    return llvm::any_of(Iterations, std::mem_fn(&Iteration::IsFirst));
  }
  LoopId loop() const { return Iterations.empty() ? 0 : Iterations.back().Id; }
  bool isReachable() const { return Reachable; }
  /// The variables of all the scopes that are open.
  SmallVector<CellId> variablesInScope() const;
  /// Whether a branch lies around this point.
  bool isConditional() const { return Conditions > 0; }
  /// Whether this is a branch whose test did not parse, and may be a constant.
  bool isUnderHole() const { return HoleTestedIn.has_value(); }
  /// The same for a test within the innermost loop.
  bool isUnderHoleInLoop() const { return HoleTestedIn == loop(); }
  /// Whether nothing since the start of the iteration, or of the run, could
  /// skip this point.
  bool isInEveryIteration() const;
  bool isOnEveryPath() const;
  /// Whether a handler is there for what this point may throw.
  bool isTried() const { return Tries > 0; }
  /// How many virtual calls around this point may run another body instead.
  unsigned guesses() const { return Guesses; }
  ArrayRef<LastIteration> lastIterations() const { return LastIterations; }

  // The value of an argument, if it is a constant.

  std::optional<double> number(const Operands &Given, size_t Index) const;
  std::optional<StringRef> text(const Operands &Given, size_t Index) const;
  /// One that is left out is true, as in `train()` and `requires_grad_()`.
  std::optional<bool> flag(const Operands &Given, size_t Index) const;

  // What a domain may do, to stand in for a call.

  Value evaluate(const Expr *E);
  Value variable(const ValueDecl *Variable);
  Value member(const Value &Base, const FieldDecl *Field);
  void store(const Value &Target, const Ids &Objects, const Expr *Site,
             Heap::Update How);
  /// New objects for all that a \p Type holds.
  Ids materialize(QualType Type, Birth Origin, const Expr *Site,
                  const ValueDecl *Source = nullptr);
  /// The same for the result of a library function.
  Value compute(QualType Type, const Expr *Site);
  bool canEnter(const FunctionDecl *Definition) const;
  Value enter(const FunctionDecl *Definition, Ids Self,
              ArrayRef<Value> Arguments, const Expr *Site,
              llvm::function_ref<void()> Prologue = nullptr);
  /// The body that \p C runs on \p Receiver; null if that is not visible.
  const FunctionDecl *definitionFor(const api::Call &C,
                                    const Ids &Receiver) const;
  /// Nothing unless it could enter all of the \p Closures. \p Instance is the
  /// instance of a generic lambda that is called.
  std::optional<Value> callClosures(const Ids &Closures,
                                    ArrayRef<Value> Arguments, const Expr *Site,
                                    const FunctionDecl *Instance = nullptr);
  /// Calls the closures among the arguments of a library function.
  Value runCallbacks(const Invocation &Call, const Value &Elements);
  Value callUnseen(UnseenCode Unseen);
  /// Tells the domains of a call that a library function makes.
  void announce(const api::Call &Within, api::Operation How, Operands Given);
  void escape(const Ids &Objects);
  void escapeMembers(const Ids &Owners);
  /// Drops the constants that \p Root, which is not run, may change.
  void forgetChangesBy(const Stmt *Root);
  Ids namedIn(const Stmt *Root);
  Terms &terms() { return Table; }
  /// A term that stays the same for as long as \p Place keeps its value.
  TermId identityOf(const Value &Place);
  void branch(ArrayRef<llvm::function_ref<void()>> Alternatives,
              TermId Test = 0);
  Value construct(QualType Type, const CXXConstructorDecl *Constructor,
                  const Operands &Given, const Expr *Site);
  Value copyOf(const Value &Source, QualType Type);
  /// With no \p Initializer, it is constructed by default.
  Value initialize(QualType Type, const Expr *Initializer);

  // The same, in an exact run: Exact.cpp.

  /// \p Receiver lets a `forward` run within that of another object.
  bool canEnter(const FunctionDecl *Definition, const Ids &Receiver) const;
  /// Stores the objects and the term of \p New.
  void overwrite(const Value &Place, const Value &New, const Expr *Site);
  /// Makes what the \p Cells hold unknown.
  void blur(const Ids &Cells);
  /// The same for the members of the \p Objects, and of what they hold.
  void blurMembers(const Ids &Objects);
  /// Makes them unknown for good, unless they hold modules or structs.
  void abandon(const Ids &Cells);
  /// Runs \p Body on a path of its own, which leads nowhere.
  void explore(llvm::function_ref<void()> Body);
  /// Counts a step that a domain takes; false past the limit.
  bool spend();
  /// Says who can compare two terms that are not constants.
  void compareBy(facts::Conditions::Judge Compare) {
    State.Tests.compareBy(std::move(Compare));
  }

private:
  friend class Domain;

  struct Scope {
    const Stmt *Site;
    SmallVector<CellId, 4> Variables = {};
  };

  template <typename Hook, typename... Data>
  void tell(Hook On, Data &&...What) {
    for (Domain *Each : Domains)
      (Each->*On)(What...);
  }

  // Statements.cpp
  void execute(const Stmt *S);
  void executeControl(const Stmt *S);
  void executeIf(const IfStmt *If);
  void executeSwitch(const SwitchStmt *Switch);
  void executeTry(const CXXTryStmt *Try);

  // Jumps.cpp
  Exit exitHere() const { return {State.Branches.mark(), Scopes.size()}; }
  void leaveTo(Exit &Target);
  void arriveAt(Exit &Target, TermId Test = 0);
  void inScope(const Stmt *Site, llvm::function_ref<void()> Body);
  void unwind(size_t Remaining);
  void destroy(const VarDecl *Variable, CellId Id);
  void executeGoto(const GotoStmt *Goto);
  void arriveAtLabel(const LabelDecl *Label);

  // Loops.cpp
  void executeLoop(const Stmt *Site);
  void repeat(const Stmt *Site, const Expr *Test,
              llvm::function_ref<void()> Body, const Expr *Increment);

  // Counting.cpp
  struct CountedLoop;
  void countLoop(const Stmt *Site);
  void count(const CountedLoop &Loop);
  void summarize(const CountedLoop &Loop, Exit &End, size_t Done,
                 ObjectId FirstObject);
  void iterate(const CountedLoop &Loop, Exit &End, TermId Index);
  unsigned iterationsWorthCounting(const Stmt *Loop, const Expr *Test);

  // Exact.cpp
  bool isExact() const { return Options.Loops == RunOptions::Counted; }
  Value partOf(const Value &Whole, TermId Index, QualType Type);
  Value callLibraryExactly(const Invocation &Call);
  void blurOperands(const Operands &Given, bool KeepsModules);
  void blurAfterUnseenCall(const UnseenCode &Unseen);
  bool passAssertion(TermId Holds, const Stmt *Then, const Stmt *Else);
  bool isFixedValue(const VarDecl *Global) const;

  // Expressions.cpp
  Value evaluateNode(const Expr *E);
  Value elementOf(Value Collection, TermId Index);
  Value evaluateBinary(const BinaryOperator *Binary);
  SmallVector<Value, 4> evaluateAll(ArrayRef<const Expr *> Expressions);
  void keepOfType(Ids &Objects, QualType Type) const;

  // Variables.cpp
  Value read(Value Place, QualType Type);
  void bind(const ValueDecl *Variable, const Value &To, const Expr *Site);
  void declare(const VarDecl *Variable);
  bool holdsAddress(const Value &Pointer) const;
  void collect(const Ids &Objects);
  Value assign(const Expr *Site, const Expr *Target, const Expr *Source);

  // Construction.cpp
  Value build(const Creation &New, const CXXConstructorDecl *Constructor);
  Value defaultElement(QualType Collection, const Expr *Site);
  void noteCopies(const Operands &Given, const Ids &Objects);

  // Constructors.cpp
  void constructAs(ObjectId Self, const CXXRecordDecl *Class,
                   const CXXConstructorDecl *Constructor, const Operands &Given,
                   const Expr *Site);
  void runConstructor(ObjectId Self, const CXXRecordDecl *Class,
                      const CXXConstructorDecl *Constructor,
                      const Operands &Given, const Expr *Site);
  void initializeBase(ObjectId Self, QualType Base, const Expr *Initializer);
  void initializeMembers(ObjectId Self, const CXXRecordDecl *Class,
                         const CXXConstructorDecl *Definition);
  void initializeMember(ObjectId Self, const FieldDecl *Field,
                        const Value &Initial, const Expr *Site);

  // Calls.cpp
  Value call(const api::Call &C);
  Value callUsers(const Invocation &Call);
  Value callVirtual(const Invocation &Call);
  void bindParameters(const FunctionDecl *Definition,
                      ArrayRef<Value> Arguments);

  // Closures.cpp
  Value evaluateLambda(const LambdaExpr *Lambda);
  std::optional<Value> runCallback(const Ids &Closures,
                                   ArrayRef<Value> Arguments, const Expr *Site);
  void startThread(QualType Handle, ArrayRef<Value> Arguments,
                   const Expr *Site);
  Value closureOf(const FunctionDecl *Function, const Expr *Site);

  // LibraryCalls.cpp
  Value callLibrary(const Invocation &Call);

  // Holes.cpp
  Value callHole(const Invocation &Call, const Hole &Does);

  // Unseen.cpp
  Value callPastLimit(UnseenCode Unseen);
  Value memberPastLimit(const Ids &Owners, const FieldDecl *Field);
  bool missesActions(const FunctionDecl *Definition) const;
  void noteLimit(const Twine &Reason) const;
  void giveUp();

  // Dump.cpp
  bool dumpIfWatched(const Stmt *S);
  void dumpCell(const ValueDecl *Name, const Value &Place, raw_ostream &Out);
  void dumpObject(ObjectId Id, raw_ostream &Out);

  // Roots.cpp
  SmallVector<Value, 4> unknownArguments(const FunctionDecl *Function);
  Ids survivors() const;

  // ../constants/Branching.cpp
  void assume(TermId Test);
  /// Runs \p Visit on the sides that \p Test allows, and returns its term.
  TermId choose(const Expr *Test, const Stmt *Then, const Stmt *Else,
                llvm::function_ref<void(const Stmt *)> Visit);
  Value evaluateChoice(const ConditionalOperator *Choice);
  Value evaluateLogical(const BinaryOperator *Binary);
  llvm::SmallDenseMap<const Stmt *, TermId>
  openLabels(const SwitchStmt *Switch);
  bool neverRuns(const Stmt *Loop, const Expr *Test);
  void testLoop(const Stmt *Loop, const Expr *Test);

  // ../constants/Folding.cpp
  TermId termOfLiteral(const Expr *E);
  TermId termAfterCasts(TermId Inner, const Expr *Outer);
  TermId termOfOperation(BinaryOperatorKind Operator, QualType Operands,
                         TermId Left, TermId Right);
  TermId termOfRealOperation(BinaryOperatorKind Operator, TermId Left,
                             TermId Right);
  TermId termOfUnary(const UnaryOperator *Unary, const Value &Operand);
  TermId termOfLibraryCall(const Invocation &Call);
  TermId termOfConstruction(const Creation &New);
  TermId termOfBinary(const BinaryOperator *Binary, const Value &Left,
                      const Value &Right);

  // ../constants/Forgetting.cpp
  void assignTerm(const Value &Place, TermId New, QualType Type);
  void forgetOperands(const Operands &Given, bool KeepsModules);
  void forgetAfterUnseenCall(const UnseenCode &Unseen);
  void forgetAfterLibraryCall(const Invocation &Call);
  void shareCopies(const Operands &Given);
  void exposeChangesBy(const LambdaExpr *Lambda);

  // ../constants/Settings.cpp
  Value captured(const LambdaExpr *Lambda, const LambdaCapture &Capture,
                 const Value &Outside);
  Value enterClosure(ObjectId Closure, const FunctionDecl *Definition,
                     ArrayRef<Value> Arguments, const Expr *Site);
  void constructModule(ObjectId Self, const CXXConstructorDecl *Constructor,
                       const Creation &New);
  bool isLeftOpen(const VarDecl *Variable) const;
  std::optional<Value> fixedValueOf(const VarDecl *Global);

  Frame &frame() { return *Frames.back(); }

  const UserCode &Code;
  Run &State;
  Heap &Memory;
  Terms &Table;
  Scalars &Known;
  RunOptions Options;
  SmallVector<Domain *, 12> Domains;

  std::vector<Frame *> Frames;
  std::vector<Scope> Scopes;
  std::vector<Iteration> Iterations;
  llvm::DenseMap<const ValueDecl *, Value> Variables;
  /// What the captured variables of each closure stand for inside it.
  std::map<ObjectId, SmallVector<std::pair<const ValueDecl *, Value>, 2>>
      Captures;
  llvm::SmallPtrSet<const VarDecl *, 2> Initializing;
  llvm::DenseMap<const VarDecl *, TermId> FixedNumbers;
  /// How many branches lie around what is running.
  unsigned Conditions = 0;
  bool Reachable = true;
  /// The decided test that led to the jump, while nothing is reachable.
  const Expr *CutOffBy = nullptr;
  bool GaveUp = false;
  /// A statement around this one is on the watched line.
  bool HasDumped = false;
  /// The loop around the innermost test that did not parse.
  std::optional<LoopId> HoleTestedIn;
  unsigned Steps = 0;
  unsigned Tries = 0;
  unsigned Guesses = 0;
  /// The step at which the outermost loop that is being counted began.
  std::optional<unsigned> CountingSince;
  unsigned Summaries = 0;
  SmallVector<LastIteration, 4> LastIterations;
  /// They may be written through a pointer that is not followed.
  llvm::DenseSet<CellId> Abandoned;
  Ids GlobalCells;
  unsigned Nesting = 0;
};

/// Whether \p Class is a class of the user's, whose members are followed.
bool isFollowed(const UserCode &Code, const CXXRecordDecl *Class);

/// The only constructor of \p Class that can take \p Count arguments.
/// \p Written tells one for a number from one for a struct.
const CXXConstructorDecl *constructorFor(const CXXRecordDecl *Class,
                                         size_t Count,
                                         ArrayRef<const Expr *> Written = {});

/// The arguments of a construction, or the elements of a list.
SmallVector<const Expr *, 4> argumentsOf(const Expr *Initializer);

} // namespace clang::nntidy::facts
