// The length of a tensor's axis: a number, a symbol, or sums, products and
// quotients of those, in a normal form.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
#include <compare>
#include <memory>
#include <optional>
#include <vector>

namespace clang::nntidy::api {

struct Symbol {
  unsigned Id = 0;
  /// A suggestion, which other symbols may share.
  StringRef Name = {};
  /// It is an integer of the program's, and not an axis that nothing fixes.
  bool IsVariable = false;
};

/// Gives the symbols of one message or table names that differ.
class SymbolNames {
public:
  StringRef of(const Symbol &Each);

private:
  llvm::DenseMap<unsigned, StringRef> Given;
  llvm::StringSet<> Taken;
};

/// One that is not known is neither the same as any other nor different, and
/// so is all that is computed from it.
class Size {
public:
  Size() = default;
  Size(int64_t Value) : Known(true), Constant(Value) {}
  explicit Size(Symbol Each);

  bool isKnown() const { return Known; }
  std::optional<int64_t> constant() const;
  bool is(int64_t Value) const { return constant() == Value; }
  /// Null unless it is just one symbol.
  const Symbol *symbol() const;
  bool anySymbol(llvm::function_ref<bool(const Symbol &)> Test) const;

  friend Size operator+(const Size &A, const Size &B);
  friend Size operator-(const Size &A, const Size &B) { return A + B * -1; }
  friend Size operator*(const Size &A, const Size &B);
  /// Rounds down.
  friend Size operator/(const Size &A, const Size &B);
  /// For a division that throws if it leaves a remainder, as `view`'s does.
  Size exactlyOver(const Size &Divisor) const;

  friend bool same(const Size &A, const Size &B);
  /// Whether they cannot be equal, unless both are zero.
  friend bool differ(const Size &A, const Size &B);
  bool isNeverMultipleOf(const Size &Divisor) const;

  /// \p Value gives a size that is not known for a symbol that stays.
  Size substitute(llvm::function_ref<Size(const Symbol &)> Value) const;

  std::string str(SymbolNames &Names) const;

private:
  struct Quotient;
  /// A symbol, unless it has a `Ratio`.
  struct Factor {
    Symbol Leaf;
    std::shared_ptr<const Quotient> Ratio = nullptr;

    std::strong_ordering operator<=>(const Factor &Other) const;
    bool operator==(const Factor &Other) const {
      return std::is_eq(*this <=> Other);
    }
  };
  struct Product {
    std::vector<Factor> Factors;
    int64_t Coefficient;

    auto operator<=>(const Product &) const = default;
  };

  static Size quotient(const Size &Dividend, const Size &Divisor, bool IsExact);
  const Quotient *asQuotient() const;
  std::optional<Size> dividedBy(const Size &Divisor) const;
  /// Of the coefficients; 0 for a constant.
  int64_t commonDivisor() const;
  Size normalized() &&;
  unsigned complexity() const;

  bool Known = false;
  int64_t Constant = 0;
  /// Sorted, and each has a factor.
  std::vector<Product> Products;
};

} // namespace clang::nntidy::api
