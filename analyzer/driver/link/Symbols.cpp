#include "driver/link/Symbols.h"

#include "driver/parse/Words.h"
#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::driver {

Hash handleOf(StringRef Name) {
  Name.consume_back("Impl");
  return hashOf(Name);
}

bool Symbols::mentions(Hash Handle) const {
  return llvm::binary_search(Mentions, Handle);
}

namespace {

class Scanner {
public:
  explicit Scanner(StringRef Text);
  Symbols take();

private:
  struct Scope {
    StringRef Name;
    bool IsClass = false, IsPrivate = false;
    /// For an inline namespace: the one around it, by which it is known too.
    StringRef Outer = {};
  };

  void keepCode(ArrayRef<Word> All);
  const Word &at(size_t I) const { return Words[std::min(I, End)]; }
  size_t closerOf(size_t Open) const;
  size_t afterAngles(size_t Open) const;
  void readScope(size_t From, size_t To, Scope In);
  size_t readDeclaration(size_t From, size_t To, Scope In);
  size_t readBlock(size_t From, size_t Open, Scope In);
  size_t readFunction(size_t From, size_t Name, size_t Open, Scope In);
  Symbol symbolAt(size_t Name, size_t Open, Scope In) const;

  /// Without directives, and with an end of file at `End`.
  std::vector<Word> Words;
  size_t End = 0;
  /// By word: it is under an `#if`; it is no use of its name.
  std::vector<bool> IsConditional, IsDeclarator;
  unsigned Nesting = 0;
  Symbols Found;
};

} // namespace

/// Where the branches of an `#if` each open a brace, only the first is kept.
void Scanner::keepCode(ArrayRef<Word> All) {
  struct Conditional {
    int Depth;
    bool IsSkipped;
  };
  SmallVector<Conditional> Open;
  int Depth = 0;
  for (size_t I = 0; I < All.size(); ++I) {
    const Word &Each = All[I];
    if (Each.InDirective) {
      if (Each.isName())
        Found.Mentions.push_back(handleOf(Each.Text));
      if (I == 0 || !All[I - 1].StartsDirective)
        continue;
      if (Each.Text.starts_with("if"))
        Open.push_back({Depth, I + 1 < All.size() && All[I + 1].Text == "0"});
      else if (Each.Text.starts_with("el") && !Open.empty())
        Open.back().IsSkipped = Open.back().Depth != Depth;
      else if (Each.Text == "endif" && !Open.empty())
        Open.pop_back();
    } else if (llvm::none_of(Open, std::mem_fn(&Conditional::IsSkipped))) {
      Depth += Each.is(tok::l_brace) - Each.is(tok::r_brace);
      Words.push_back(Each);
      IsConditional.push_back(!Open.empty());
    }
  }
}

Scanner::Scanner(StringRef Text) {
  keepCode(wordsIn(Text));
  End = Words.size();
  Words.push_back({});
  IsDeclarator.resize(Words.size());
}

size_t Scanner::closerOf(size_t Open) const {
  const tok::TokenKind Opener = at(Open).Kind;
  const tok::TokenKind Closer = Opener == tok::l_paren   ? tok::r_paren
                                : Opener == tok::l_brace ? tok::r_brace
                                                         : tok::r_square;
  return std::max(
      Open, driver::closerOf(ArrayRef(Words).take_front(End), Open, Closer));
}

static int angleOf(const Word &Each) {
  return Each.is(tok::less) - Each.is(tok::greater) -
         (2 * Each.is(tok::greatergreater)) -
         (3 * Each.is(tok::greatergreatergreater));
}

size_t Scanner::afterAngles(size_t Open) const {
  for (int Depth = 0;
       Open < End && !at(Open).is(tok::semi) && !at(Open).is(tok::l_brace);
       ++Open) {
    Depth += angleOf(at(Open));
    if (at(Open).is(tok::l_paren))
      Open = closerOf(Open);
    else if (Depth <= 0)
      return Open + 1;
  }
  return Open;
}

Symbol Scanner::symbolAt(size_t Name, size_t Open, Scope In) const {
  std::string Key, Types;
  for (size_t I = Name; I < Open; ++I)
    Key += at(I).Text;
  StringRef Owner = In.Name;
  if (Name > 1 && at(Name - 1).is(tok::coloncolon)) {
    size_t Before = Name - 2;
    for (int Depth = angleOf(at(Before)); Depth < 0 && Before > 1;) {
      Depth += angleOf(at(--Before));
      if (Depth == 0)
        --Before;
    }
    Owner = at(Before).Text;
  }
  const size_t Close = closerOf(Open);
  size_t Count = 0;
  StringRef Parameter;
  int Depth = 0;
  for (size_t I = Open + 1; I <= Close; ++I) {
    const Word &Each = at(I);
    if (I == Close || (Depth <= 0 && Each.is(tok::comma))) {
      // Only the first word is sure not to be the parameter's name.
      if (!Parameter.empty() && (Parameter != "void" || Close > Open + 2)) {
        ++Count;
        Types += (Parameter + ",").str();
      }
      Parameter = "";
    } else if (Each.opens()) {
      I = closerOf(I);
    } else if (Each.isName()) {
      if (Parameter.empty() && !at(I + 1).is(tok::coloncolon) &&
          Each.Text != "const")
        Parameter = Each.Text;
    } else {
      Depth = std::max(0, Depth + angleOf(Each));
    }
  }
  return {hashAll(Owner.str(), Key, Count), hashOf(Types),
          handleOf(In.IsClass ? In.Name : at(Name).Text)};
}

/// \p Name is the first word of the name, and \p Open the parenthesis after it.
size_t Scanner::readFunction(size_t From, size_t Name, size_t Open, Scope In) {
  const auto Has = [&](std::initializer_list<StringRef> Any) {
    return llvm::any_of(
        ArrayRef(Words).slice(From, Name - From),
        [&](const Word &Each) { return llvm::is_contained(Any, Each.Text); });
  };
  bool HasBody = false, HasInitializers = false;
  size_t Last = closerOf(Open) + 1;
  for (; Last < End && !at(Last).is(tok::semi) && !at(Last).is(tok::r_brace);
       ++Last) {
    HasInitializers |= at(Last).is(tok::colon);
    HasBody |= at(Last).Text == "default" || at(Last).Text == "delete";
    if (!at(Last).opens())
      continue;
    const bool IsBody = at(Last).is(tok::l_brace) &&
                        !(HasInitializers &&
                          (at(Last - 1).isName() || angleOf(at(Last - 1)) < 0));
    Last = closerOf(Last);
    HasBody |= IsBody;
    if (IsBody)
      break;
  }
  IsDeclarator[Name] = true;
  if (In.IsPrivate || (!In.IsClass && Has({"static", "typedef"})) ||
      Has({"friend"}))
    return Last + 1;
  if (!In.IsClass && In.Name.empty() && !at(Name - 1).is(tok::coloncolon) &&
      llvm::is_contained({"main", "wmain", "_tmain", "WinMain", "wWinMain"},
                         at(Name).Text)) {
    if (HasBody)
      Found.HasMain =
          IsConditional[Name] ? Symbols::Main::UnderIf : Symbols::Main::Always;
    return Last + 1;
  }
  Symbol New = symbolAt(Name, Open, In);
  New.IsUnique = !In.IsClass && !IsConditional[Name] &&
                 !Has({"inline", "template", "constexpr"});
  New.IsMethod = In.IsClass;
  (HasBody ? Found.Defined : Found.Declared).push_back(New);
  if (!HasBody && !In.Outer.empty())
    Found.Declared.push_back(symbolAt(Name, Open, {In.Outer}));
  return Last + 1;
}

/// The brace at \p Open belongs to no function.
size_t Scanner::readBlock(size_t From, size_t Open, Scope In) {
  const size_t Close = closerOf(Open);
  std::optional<size_t> Name;
  StringRef Keyword;
  for (size_t I = From; I < Open && !at(I).is(tok::colon); ++I) {
    if (at(I).is(tok::equal) || at(I).Text == "enum")
      return Close + 1;
    if (at(I).is(tok::less))
      I = afterAngles(I) - 1;
    else if (llvm::is_contained({"namespace", "extern", "class", "struct"},
                                at(I).Text))
      Keyword = at(I).Text;
    else if (!Keyword.empty() && at(I).isName() && at(I).Text != "final")
      Name = I;
  }
  if (Keyword.empty())
    return Close + 1;
  Scope Inner = In;
  if (Keyword != "extern")
    Inner = {Name ? at(*Name).Text : "", Keyword != "namespace",
             In.IsPrivate || !Name, at(From).Text == "inline" ? In.Name : ""};
  for (size_t I = Name.value_or(Close); Inner.IsClass && I < Close; ++I)
    if (at(I).Text == Inner.Name)
      IsDeclarator[I] = true;
  readScope(Open + 1, Close, Inner);
  return Close + 1;
}

size_t Scanner::readDeclaration(size_t From, size_t To, Scope In) {
  bool IsValue = false;
  for (size_t I = From; I < To; ++I) {
    const Word &Each = at(I);
    if (Each.is(tok::semi) ||
        (Each.is(tok::colon) && I == From + 1 && In.IsClass))
      return I + 1;
    if (Each.is(tok::l_brace))
      return readBlock(From, I, In);
    IsValue |= Each.is(tok::equal);
    if (Each.Text == "operator" && !IsValue) {
      size_t Open = I + 2;
      while (Open < To && !at(Open).is(tok::l_paren))
        ++Open;
      return readFunction(From, I, Open, In);
    }
    if (Each.is(tok::less) && !IsValue) {
      I = afterAngles(I) - 1;
    } else if (Each.opens()) {
      const size_t Open = std::exchange(I, closerOf(I));
      if (IsValue || Open == From || !Each.is(tok::l_paren))
        continue;
      const Word &Name = at(Open - 1);
      // A macro may stand without a semicolon.
      if (Open == From + 1 && Name.looksLikeMacro() && Name.Text != In.Name) {
        IsDeclarator[std::min(Open + 1, End)] = Name.Text == "TORCH_MODULE";
        return I + 1;
      }
      if (Name.isName() && !Name.Text.starts_with("__") &&
          !llvm::is_contained({"decltype", "alignas"}, Name.Text))
        return readFunction(
            From, Open - 1 - (Open > From + 1 && at(Open - 2).is(tok::tilde)),
            Open, In);
    }
  }
  return To;
}

void Scanner::readScope(size_t From, size_t To, Scope In) {
  // Clang itself refuses more.
  constexpr unsigned MaxNesting = 256;
  ++Nesting;
  while (From < To && Nesting <= MaxNesting)
    From = readDeclaration(From, To, In);
  --Nesting;
}

Symbols Scanner::take() {
  readScope(0, End, {});
  for (const auto [I, Each] : llvm::enumerate(Words))
    if (Each.isName() && !IsDeclarator[I])
      Found.Mentions.push_back(handleOf(Each.Text));
  llvm::sort(Found.Mentions);
  Found.Mentions.erase(llvm::unique(Found.Mentions), Found.Mentions.end());
  return std::move(Found);
}

Symbols symbolsIn(StringRef Text) { return Scanner(Text).take(); }

} // namespace clang::nntidy::driver
