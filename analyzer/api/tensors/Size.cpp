#include "api/tensors/Size.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <numeric>

namespace clang::nntidy::api {

/// Past these a size is not known. Two numbers in range multiply in 128 bits.
constexpr int64_t MaxNumber = int64_t(1) << 56;
constexpr unsigned MaxFactors = 24;

struct Size::Quotient {
  Size Dividend, Divisor;
  bool IsExact;

  auto key() const {
    return std::tie(Dividend.Products, Dividend.Constant, Divisor.Products,
                    Divisor.Constant, IsExact);
  }
};

StringRef SymbolNames::of(const Symbol &Each) {
  StringRef &Name = Given[Each.Id];
  for (unsigned Count = 1; Name.empty(); ++Count) {
    std::string Tried = Each.Name.empty() ? "d" : Each.Name.str();
    if (Count > 1 || Each.Name.empty())
      Tried += std::to_string(Count);
    if (const auto [Entry, IsNew] = Taken.insert(Tried); IsNew)
      Name = Entry->first();
  }
  return Name;
}

std::strong_ordering Size::Factor::operator<=>(const Factor &Other) const {
  if (Ratio && Other.Ratio)
    return Ratio->key() <=> Other.Ratio->key();
  return std::pair(Ratio != nullptr, Leaf.Id) <=>
         std::pair(Other.Ratio != nullptr, Other.Leaf.Id);
}

Size::Size(Symbol Each) : Known(true), Products{{{{Each}}, 1}} {}

std::optional<int64_t> Size::constant() const {
  return Known && Products.empty() ? std::optional(Constant) : std::nullopt;
}

const Symbol *Size::symbol() const {
  if (Constant || Products.size() != 1)
    return nullptr;
  const auto &[Factors, Coefficient] = Products.front();
  return Coefficient == 1 && Factors.size() == 1 && !Factors.front().Ratio
             ? &Factors.front().Leaf
             : nullptr;
}

/// The quotient, if it is one plus a constant.
const Size::Quotient *Size::asQuotient() const {
  return Products.size() == 1 && Products.front().Coefficient == 1 &&
                 Products.front().Factors.size() == 1
             ? Products.front().Factors.front().Ratio.get()
             : nullptr;
}

bool Size::anySymbol(llvm::function_ref<bool(const Symbol &)> Test) const {
  return llvm::any_of(Products, [&](const Product &Each) {
    return llvm::any_of(Each.Factors, [&](const Factor &Part) {
      return Part.Ratio ? Part.Ratio->Dividend.anySymbol(Test) ||
                              Part.Ratio->Divisor.anySymbol(Test)
                        : Test(Part.Leaf);
    });
  });
}

unsigned Size::complexity() const {
  unsigned Count = 0;
  for (const Product &Each : Products)
    for (const Factor &Part : Each.Factors)
      Count += Part.Ratio ? 1 + Part.Ratio->Dividend.complexity() +
                                Part.Ratio->Divisor.complexity()
                          : 1;
  return Count;
}

static bool isInRange(__int128 Number) {
  return -MaxNumber < Number && Number < MaxNumber;
}

Size Size::normalized() && {
  llvm::sort(Products);
  Size Sum(Constant);
  for (Product &Each : Products) {
    if (Sum.Products.empty() || Sum.Products.back().Factors != Each.Factors)
      Sum.Products.push_back(std::move(Each));
    else
      Sum.Products.back().Coefficient += Each.Coefficient;
    if (!isInRange(Sum.Products.back().Coefficient))
      return {};
  }
  std::erase_if(Sum.Products,
                [](const Product &Each) { return Each.Coefficient == 0; });
  return Sum.complexity() <= MaxFactors ? Sum : Size();
}

Size operator+(const Size &A, const Size &B) {
  if (!A.Known || !B.Known || !isInRange(__int128(A.Constant) + B.Constant))
    return {};
  Size Sum = A;
  Sum.Constant += B.Constant;
  if (B.Products.empty())
    return Sum;
  llvm::append_range(Sum.Products, B.Products);
  return std::move(Sum).normalized();
}

Size operator*(const Size &A, const Size &B) {
  if (!A.Known || !B.Known || !isInRange(__int128(A.Constant) * B.Constant))
    return {};
  Size Result(A.Constant * B.Constant);
  bool Fits = true;
  const auto Add = [&](const Size::Product &Left, const Size::Product &Right) {
    Fits &= isInRange(__int128(Left.Coefficient) * Right.Coefficient);
    if (!Fits)
      return;
    Size::Product &Both = Result.Products.emplace_back(Left);
    Both.Coefficient *= Right.Coefficient;
    llvm::append_range(Both.Factors, Right.Factors);
    llvm::sort(Both.Factors);
  };
  for (const Size::Product &Left : A.Products) {
    Add(Left, {{}, B.Constant});
    for (const Size::Product &Right : B.Products)
      Add(Left, Right);
  }
  for (const Size::Product &Right : B.Products)
    Add(Right, {{}, A.Constant});
  return Fits ? std::move(Result).normalized() : Size();
}

int64_t Size::commonDivisor() const {
  int64_t Common = 0;
  for (const Product &Each : Products)
    Common = std::gcd(Common, Each.Coefficient);
  return Common;
}

/// The quotient, if there is no remainder whatever the symbols are.
std::optional<Size> Size::dividedBy(const Size &Divisor) const {
  if (!Known || !Divisor.Known || Divisor.is(0))
    return std::nullopt;
  const auto Leading = [](const Size &Of) {
    const auto Found = std::ranges::max_element(
        Of.Products, [](const Product &A, const Product &B) {
          return A.Factors.size() == B.Factors.size()
                     ? A.Factors < B.Factors
                     : A.Factors.size() < B.Factors.size();
        });
    return Found == Of.Products.end() ? Product{{}, Of.Constant} : *Found;
  };
  const Product By = Leading(Divisor);
  Size Result = 0;
  for (Size Rest = *this; !Rest.is(0);) {
    const Product Top = Leading(Rest);
    if (!Rest.Known || !Result.Known || Top.Coefficient % By.Coefficient != 0 ||
        !std::includes(Top.Factors.begin(), Top.Factors.end(),
                       By.Factors.begin(), By.Factors.end()))
      return std::nullopt;
    Product Part{{}, Top.Coefficient / By.Coefficient};
    std::set_difference(Top.Factors.begin(), Top.Factors.end(),
                        By.Factors.begin(), By.Factors.end(),
                        std::back_inserter(Part.Factors));
    Size Step = Part.Factors.empty() ? Part.Coefficient : 0;
    if (!Part.Factors.empty())
      Step.Products.push_back(std::move(Part));
    Result = Result + Step;
    Rest = Rest - Step * Divisor;
  }
  return Result;
}

Size Size::quotient(const Size &Dividend, const Size &Divisor, bool IsExact) {
  if (!Dividend.Known || !Divisor.Known)
    return {};
  const int64_t Common =
      std::gcd(std::gcd(Dividend.commonDivisor(), Dividend.Constant),
               std::gcd(Divisor.commonDivisor(), Divisor.Constant));
  Size Result = 0;
  Result.Products.push_back(
      {{{{},
         std::make_shared<Quotient>(
             Quotient{Dividend.dividedBy(Common).value_or(Size()),
                      Divisor.dividedBy(Common).value_or(Size()), IsExact})}},
       1});
  return std::move(Result).normalized();
}

Size operator/(const Size &A, const Size &B) {
  const std::optional<int64_t> By = B.constant();
  if (!A.Known || (By && *By <= 0))
    return {};
  if (const std::optional<Size> Exact = A.dividedBy(B))
    return *Exact;
  if (!By)
    return Size::quotient(A, B, /*IsExact=*/false);
  // So that halving twice is one division by four.
  if (const Size::Quotient *Inner = A.asQuotient();
      Inner && !Inner->IsExact && Inner->Divisor.constant())
    return (Inner->Dividend + Inner->Divisor * A.Constant) /
           (Inner->Divisor * B);
  const int64_t Left = (A.Constant % *By + *By) % *By;
  Size Whole = (A.Constant - Left) / *By, Rest = Left;
  for (const auto &[Factors, Coefficient] : A.Products) {
    // The rest must not be negative, since `differ` goes by signs.
    const int64_t Kept = Coefficient > 0 && Coefficient % *By != 0
                             ? Coefficient
                             : (Coefficient % *By + *By) % *By;
    if (Kept != Coefficient)
      Whole.Products.push_back({Factors, (Coefficient - Kept) / *By});
    if (Kept != 0)
      Rest.Products.push_back({Factors, Kept});
  }
  return Rest.Products.empty()
             ? Whole
             : Whole + Size::quotient(Rest, B, /*IsExact=*/false);
}

Size Size::exactlyOver(const Size &Divisor) const {
  if (const std::optional<Size> Exact = dividedBy(Divisor))
    return *Exact;
  return Divisor.is(0) || (constant() && Divisor.constant())
             ? Size()
             : quotient(*this, Divisor, /*IsExact=*/true);
}

bool same(const Size &A, const Size &B) {
  return A.Known && B.Known && A.Constant == B.Constant &&
         A.Products == B.Products;
}

bool differ(const Size &A, const Size &B) {
  for (const auto &[One, Other] : {std::pair(&A, &B), std::pair(&B, &A)})
    if (const Size::Quotient *Ratio = One->asQuotient();
        Ratio && Ratio->IsExact)
      return differ(Ratio->Dividend, (*Other - One->Constant) * Ratio->Divisor);
  const Size Gap = A - B;
  if (!Gap.Known || Gap.Products.empty())
    return Gap.Constant != 0;
  if (Gap.Constant % Gap.commonDivisor() != 0)
    return true;
  // A symbol may be 0, as `extra` in `width + extra`, or -1 for "none".
  if (A.constant().value_or(1) <= 0 || B.constant().value_or(1) <= 0)
    return false;
  if (Gap.Constant != 0 && llvm::all_of(Gap.Products, [&](const auto &Each) {
        return (Each.Coefficient > 0) == (Gap.Constant > 0);
      }))
    return true;
  // `n` against `2 * n`.
  return !A.Products.empty() && !B.Products.empty() &&
         same(A * B.Products.front().Coefficient,
              B * A.Products.front().Coefficient);
}

bool Size::isNeverMultipleOf(const Size &Divisor) const {
  if (const std::optional<int64_t> By = Divisor.constant())
    return Known && *By > 0 && Constant % std::gcd(commonDivisor(), *By) != 0;
  // `10 * n` over `4 * n`.
  const int64_t Scale = Divisor.commonDivisor();
  const std::optional<Size> Scaled = (*this * Scale).dividedBy(Divisor);
  return Scaled && Scaled->isNeverMultipleOf(Scale);
}

Size Size::substitute(llvm::function_ref<Size(const Symbol &)> Value) const {
  if (!anySymbol([&](const Symbol &Each) { return Value(Each).isKnown(); }))
    return *this;
  const auto OfFactor = [&](const Factor &Part) {
    if (!Part.Ratio) {
      const Size Given = Value(Part.Leaf);
      return Given.Known ? Given : Size(Part.Leaf);
    }
    const Size Dividend = Part.Ratio->Dividend.substitute(Value),
               Divisor = Part.Ratio->Divisor.substitute(Value);
    return Part.Ratio->IsExact ? Dividend.exactlyOver(Divisor)
                               : Dividend / Divisor;
  };
  Size Sum = Constant;
  for (const Product &Each : Products) {
    Size Term = Each.Coefficient;
    for (const Factor &Part : Each.Factors)
      Term = Term * OfFactor(Part);
    Sum = Sum + Term;
  }
  return Sum;
}

std::string Size::str(SymbolNames &Names) const {
  if (!Known)
    return "?";
  const auto Operand = [&](const Size &Of) {
    return Of.constant() || Of.symbol() ? Of.str(Names)
                                        : "(" + Of.str(Names) + ")";
  };
  std::string Text;
  const auto AddSign = [&](int64_t Number) {
    if (Number < 0 || !Text.empty())
      Text += Number < 0 ? '-' : '+';
  };
  for (const auto &[Factors, Coefficient] : Products) {
    AddSign(Coefficient);
    SmallVector<std::string> Parts;
    if (std::abs(Coefficient) != 1)
      Parts.push_back(std::to_string(std::abs(Coefficient)));
    for (const Factor &Part : Factors) {
      if (!Part.Ratio) {
        Parts.push_back(Names.of(Part.Leaf).str());
        continue;
      }
      std::string Ratio = Operand(Part.Ratio->Dividend);
      Ratio += "/" + Operand(Part.Ratio->Divisor);
      Parts.push_back(
          Coefficient == 1 && Factors.size() == 1 ? Ratio : "(" + Ratio + ")");
    }
    Text += llvm::join(Parts, "*");
  }
  if (Constant != 0 || Text.empty()) {
    AddSign(Constant);
    Text += llvm::utostr(Constant < 0 ? -static_cast<uint64_t>(Constant)
                                      : static_cast<uint64_t>(Constant));
  }
  return Text;
}

} // namespace clang::nntidy::api
