// Constants, and symbolic expressions over values that are not known.
//
// Equal expressions get one id, so two tests of `(n + 1) % k == 0` are known to
// be one test for as long as `n` and `k` keep their values.
#pragma once

#include "clang/AST/Decl.h"
#include "clang/AST/OperationKinds.h"
#include "llvm/ADT/StringMap.h"
#include <deque>

namespace clang::nntidy::facts {

/// Zero stands for no term.
using TermId = unsigned;

struct Term {
  enum Form {
    None,
    Integer, ///< Booleans and enumerators too.
    Real,
    Text,
    Null,
    Address, ///< Of something, so that it is not null.
    Symbol,
    Not,
    Operation,
  };
  Form Kind = None;
  /// Comparisons are `==` and `<`, and `||` is written with `&&`. A comma pairs
  /// two terms, as a collection with an index.
  BinaryOperatorKind Operator = BO_Comma;
  TermId Left = 0, Right = 0;
  int64_t Whole = 0;
  double Number = 0;
  /// The text, or the name of a symbol.
  StringRef Name = {};
  unsigned Depth = 0;
  bool HasSymbol = false;

  bool isNumber() const { return Kind == Integer || Kind == Real; }
  bool isConstant() const { return Kind > None && Kind < Symbol; }
  bool is(BinaryOperatorKind Wanted) const {
    return Kind == Operation && Operator == Wanted;
  }
  bool isTest() const {
    return Kind == Not || is(BO_EQ) || is(BO_LT) || is(BO_LAnd);
  }
};

class Terms {
public:
  const Term &operator[](TermId Id) const { return All[Id]; }

  TermId integer(int64_t Value);
  TermId real(double Value);
  TermId text(StringRef Value);
  TermId pointer(bool IsNull);
  /// A new value that is not known.
  TermId symbol(const NamedDecl *Name = nullptr);
  /// \p Name must last as long as the table.
  TermId symbol(StringRef Name);

  /// An operand with no term counts as a new symbol.
  TermId apply(BinaryOperatorKind Operator, TermId Left, TermId Right);
  /// \p Value as a condition, and the opposite of that.
  TermId truth(TermId Value);
  TermId negation(TermId Value);

  /// `==` or `<` of two constants.
  std::optional<bool> compare(BinaryOperatorKind Operator, TermId Left,
                              TermId Right) const;

  /// Whether \p Root or any term in it passes \p Test.
  bool any(TermId Root, llvm::function_ref<bool(TermId)> Test) const;

  void print(TermId Id, raw_ostream &Out) const;

private:
  TermId intern(const Term &New);
  TermId operation(BinaryOperatorKind Operator, TermId Left, TermId Right);
  TermId equality(TermId Left, TermId Right);
  TermId conjunction(TermId Left, TermId Right);
  TermId arithmetic(BinaryOperatorKind Operator, TermId Left, TermId Right);

  std::deque<Term> All{1};
  llvm::DenseMap<std::tuple<unsigned, unsigned, TermId, TermId, int64_t>,
                 TermId>
      Interned;
  llvm::StringMap<TermId> Texts;
};

} // namespace clang::nntidy::facts
