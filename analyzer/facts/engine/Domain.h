// What the engine tells a domain about the code that it follows.
#pragma once

#include "api/Operations.h"
#include "facts/engine/Run.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

class Interpreter;

struct Operands {
  Value Receiver = {};
  SmallVector<Value, 4> Arguments = {};
  /// The arguments as they are written.
  ArrayRef<const Expr *> Written = {};

  Ids objects() const;
  Ids argumentObjects() const;
};

/// A call whose operands have been evaluated.
struct Invocation : Operands {
  const api::Call &Syntax;
  api::Operation How;
  Value Result = {};

  enum Route {
    Library, ///< It does what `api/` says.
    Users,   ///< It is entered, or else is reported as `UnseenCode`.
    Modelled ///< A domain stands in for it.
  };
  Route Through = Library;

  const CallExpr *site() const { return Syntax.Site; }

  /// The receiver, or else the first argument.
  const Value &subject() const;

  void standIn(Value Returned = {}) {
    Result = std::move(Returned);
    Through = Modelled;
  }
};

/// A construction of an object, or of one of its bases.
struct Creation : Operands {
  QualType Type;
  /// Null for a default construction that is not written out.
  const Expr *Site;
  bool IsCopy;
  Value Result = {};
};

/// A call, constructor or destructor that is not followed.
struct UnseenCode : Operands {
  const Expr *Site;
  /// Null if it cannot be resolved.
  const FunctionDecl *Callee;
  /// Null for a constructor or destructor.
  const api::Call *Call = nullptr;
  /// Its body, if only recursion or a limit keeps that from being entered.
  const FunctionDecl *Definition = nullptr;
  Value Result = {};
  /// Not null for code that did not parse.
  const Hole *Unparsed = nullptr;

  /// The arguments, and the receiver unless the method is const.
  Ids changeable() const;
};

struct Store {
  /// The cells, with the objects that they held before.
  const Value &Target;
  const Ids &Objects;
  const Expr *Site;
  Heap::Update How;
  /// The writes that it made are this one and those after it.
  WriteId FirstWrite;
};

/// A function that a library runs at a time of its own choosing.
struct Callback {
  /// Null if it is not known.
  const FunctionDecl *Function;
  const Expr *Site;
  bool OnNewThread = false;
  /// No destructor waits for that thread.
  bool MayOutliveScope = false;
};

/// As `#3, #7`.
void printObjects(const Ids &Objects, raw_ostream &Out);

/// One concern of the analysis. It keeps its own state, in a `PathMap` where
/// that depends on the path, and only reads other domains. The engine calls
/// each hook on all domains, in the order of their construction.
class Domain {
public:
  /// Joins the runs of \p Engine.
  explicit Domain(Interpreter &Engine);
  Domain(const Domain &) = delete;
  virtual ~Domain() = default;

  /// Before a call. A domain may change the arguments, or stand in for it.
  virtual void calling(Invocation &Call) {}
  /// After it, whichever way it went. A domain may refine the result.
  virtual void called(Invocation &Call) {}
  virtual void constructed(Creation &New) {}
  virtual void unseen(const UnseenCode &Code) {}

  /// Around the body of a function, while it is the current one.
  virtual void entered() {}
  virtual void leaving() {}

  virtual void beginCallback(const Callback &Running) {}
  virtual void endCallback(const Callback &Running) {}

  virtual void stored(const Store &Change) {}
  /// A built-in operator, assignments included.
  virtual void operated(const BinaryOperator *Site, const Value &Left,
                        const Value &Right) {}
  /// A variable got a cell of its own, and reaches the end of its scope.
  virtual void declared(const VarDecl *Variable, CellId Id) {}
  virtual void destroyed(const VarDecl *Variable, CellId Id) {}

  /// The path takes the side of a branch where \p Test holds.
  virtual void assumed(TermId Test) {}
  /// A constant \p Test keeps the run out of \p Branch.
  virtual void skipped(const Stmt *Branch, const Expr *Test) {}

  /// Before a loop over a range. A domain may say what the elements are.
  virtual void iterating(const CXXForRangeStmt *Site, Value &Elements) {}
  virtual void beginIteration() {}
  /// After the loop's test.
  virtual void beginBody() {}
  /// Also when no path gets there.
  virtual void endIteration() {}

  virtual void labelled(const LabelDecl *Label) {}
  /// The engine does not go back, but on to the code that follows.
  virtual void jumpedBack(const LabelDecl *Label) {}

  // Only a run that `TellsAll` has these.

  /// A domain may give a value to what the engine knows nothing of.
  virtual void evaluated(const Expr *Site, Value &Found) {}
  /// A statement has come to its end, with its temporaries and its variables.
  virtual void executed(const Stmt *Site) {}

  // Only an exact run has these.

  /// Before any constructor of a module runs.
  virtual void building(ObjectId Module) {}
  /// A domain may say what an element is. With no \p Index it may be any.
  virtual void indexed(const Value &Whole, TermId Index, QualType Type,
                       Value &Part) {}
  /// It may say how many elements a loop's range has.
  virtual void measured(const Value &Range, TermId &Length) {}
  /// A number or a string has been stored.
  virtual void assigned(const Value &Place) {}
  /// A loop is taken to run, though \p Test is not decided.
  virtual void presumed(TermId Test) {}

  /// The run is over. \p Survivors are the objects that its caller, or code
  /// that was not followed, can still get at.
  virtual void finish(const Ids &Survivors) {}

  /// For the dump: what the domain knows of one object, each part after a
  /// comma, and the rest of its state, in indented lines.
  virtual void describe(ObjectId Id, raw_ostream &Out) {}
  virtual void dump(raw_ostream &Out) {}

protected:
  Interpreter &Engine;
  const UserCode &Code;
  const Run &State;
  Heap &Memory;
};

} // namespace clang::nntidy::facts
