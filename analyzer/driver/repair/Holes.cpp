#include "driver/repair/Holes.h"

#include "api/Types.h"
#include "facts/UserCode.h"
#include "facts/Walk.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::driver {

HoleMaker::HoleMaker(FunctionDecl *Function, const UnknownTypes &Unknown,
                     const Globals &Outside, facts::Damage &Found)
    : Locals(Function->param_begin(), Function->param_end()),
      Context(Function->getASTContext()), Function(Function),
      Method(dyn_cast<CXXMethodDecl>(Function)), Unknown(Unknown),
      Outside(Outside), Found(Found) {
  if (Method && !Method->isInstance())
    Method = nullptr;
}

void HoleMaker::declare(ValueDecl *Variable) {
  if (Unknown.has(Variable))
    Holding[Variable] = Last;
  Locals.push_back(Variable);
  if (auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (BindingDecl *Part : Parts->bindings())
      declare(Part);
}

/// A list of unknown type may hold the parameters of the optimizer that is
/// built from it.
void HoleMaker::declareFromHole(ValueDecl *Variable) {
  for (const ValueDecl *Name : Last)
    if (const auto Known = Holding.find(Name);
        Known != Holding.end() &&
        llvm::any_of(Known->second, [](const ValueDecl *Held) {
          return Held && api::canHoldState(Held->getType());
        }))
      Known->second.insert(Variable);
  declare(Variable);
}

void HoleMaker::declareUnknown(ValueDecl *Variable) {
  Holding[Variable] = Last;
  declare(Variable);
}

static bool registers(StringRef Name) {
  return Name.contains_insensitive("register") || Name == "replace_module";
}

/// A method stands for all of `*this`, unless it only registers its arguments.
SmallVector<ValueDecl *, 1> HoleMaker::resolve(StringRef Name,
                                               bool OfThis) const {
  for (ValueDecl *Local : llvm::reverse(Locals))
    if (!OfThis && Local->getIdentifier() && Local->getName() == Name)
      return {Local};
  SmallVector<ValueDecl *, 1> Members;
  if (Method &&
      api::anyInHierarchy(Method->getParent(), [&](const auto *Class) {
        const DeclContextLookupResult All =
            Class->lookup(&Context.Idents.get(Name));
        for (NamedDecl *Each : All)
          if (isa<FieldDecl, VarDecl>(Each))
            Members = {cast<ValueDecl>(Each)};
          else if (Each->getUnderlyingDecl()->getAsFunction() &&
                   !(api::inTorchNamespace(Each) && registers(Name)))
            Members = {nullptr};
        return !All.empty();
      }))
    return Members;
  return Outside.lookup(Name);
}

/// Whether the words are one use of a macro, as `STEP;` or `PROFILE("step");`.
static bool isOneMacro(ArrayRef<Word> Words) {
  if (Words.empty() || !Words.front().looksLikeMacro())
    return false;
  int Depth = 0;
  return llvm::all_of(Words.drop_front(), [&](const Word &Each) {
    Depth += Each.is(tok::l_paren);
    const bool IsInside = Depth > 0;
    Depth -= Each.is(tok::r_paren);
    return IsInside || Each.is(tok::semi);
  });
}

void HoleMaker::readWords(const Text &Lost, Named &Assigned) {
  const ArrayRef<Word> Words = Lost.Words;
  const bool MayRegister = Lost.Initializes || isOneMacro(Words) ||
                           llvm::any_of(Words, [](const Word &Each) {
                             return registers(Each.Text);
                           });
  const auto Is = [&](size_t I, tok::TokenKind Kind) {
    return I < Words.size() && Words[I].is(Kind);
  };
  SmallVector<StringRef> Unresolved;
  for (const auto [I, Each] : llvm::enumerate(Words)) {
    if (!Each.isName())
      continue;
    if (Each.Text == "this" && Method && !Is(I + 1, tok::arrow))
      Last.insert(nullptr);
    const bool OfThis =
        Is(I - 1, tok::arrow) && I > 1 && Words[I - 2].Text == "this";
    const bool OfOther =
        !OfThis && (Is(I - 1, tok::arrow) || Is(I - 1, tok::period));
    const SmallVector<ValueDecl *, 1> Meanings =
        OfOther ? SmallVector<ValueDecl *, 1>() : resolve(Each.Text, OfThis);
    if (Meanings.empty() || !Meanings.front())
      Found.Names[Each.Text] |= MayRegister && OfOther;
    if (Meanings.empty() && !OfOther && !Is(I + 1, tok::coloncolon) &&
        !Is(I - 1, tok::coloncolon))
      Unresolved.push_back(Each.Text);
    for (ValueDecl *Name : Meanings) {
      Last.insert(Name);
      if (Is(I + 1, tok::equal) ||
          (I + 2 < Words.size() && Words[I + 2].Text == "detach_") ||
          (Lost.Initializes &&
           (I == 0 || Is(I - 1, tok::comma) || Is(I - 1, tok::colon))))
        Assigned.insert(Name);
    }
  }
  // Such a name may be a variable whose declaration was dropped.
  for (const StringRef Name : Unresolved)
    Last.set_union(HoldingByName.lookup(Name));
  for (const auto [I, Each] : llvm::enumerate(Words))
    if (I > 0 && llvm::is_contained(Unresolved, Each.Text) &&
        (Words[I - 1].isName() || Is(I - 1, tok::greater)) && !Lost.Parsed)
      HoldingByName[Each.Text] = Last;
  if (Method && !Unresolved.empty() &&
      Found.Broken.contains(facts::keyOf(Method->getParent())))
    Last.insert(nullptr);
  for (ValueDecl *Name : Last)
    if (isa_and_nonnull<FieldDecl>(Name))
      Found.Members[Name->getLocation()] |= MayRegister;
}

/// A guard is declared, and then never used.
bool HoleMaker::mayBeGuard(const Text &Lost) const {
  if (const auto *Declared = dyn_cast_or_null<DeclStmt>(Lost.Parsed))
    if (llvm::any_of(Declared->decls(), [&](const Decl *D) {
          const auto *Variable = dyn_cast<VarDecl>(D);
          return Variable && Variable->getIdentifier() && isUnknown(Variable) &&
                 Lexer::getSourceText(
                     Context.getSourceManager().getExpansionRange(
                         {Declared->getEndLoc(), Function->getEndLoc()}),
                     Context.getSourceManager(), Context.getLangOpts())
                         .count(Variable->getName()) == 0;
        }))
      return true;
  return llvm::any_of(Lost.Words, [](const Word &Each) {
    return Each.isName() &&
           llvm::any_of(std::array{"guard", "no_grad", "nograd", "grad_enabled",
                                   "gradmode", "inference", "requires_grad",
                                   "freeze"},
                        [&](StringRef Part) {
                          return Each.Text.contains_insensitive(Part);
                        });
  });
}

Expr *HoleMaker::operandFor(ValueDecl *Name, SourceLocation At) const {
  auto *Field = dyn_cast_or_null<FieldDecl>(Name);
  if (Name && !Field)
    return new (Context)
        DeclRefExpr(Context, Name, /*RefersToEnclosingVariableOrCapture=*/false,
                    Name->getType().getNonReferenceType(), VK_LValue, At);
  Expr *This = CXXThisExpr::Create(Context, At, Method->getThisType(),
                                   /*IsImplicit=*/false);
  if (!Field)
    return This;
  return MemberExpr::Create(Context, This, /*IsArrow=*/true, At, {}, {}, Field,
                            DeclAccessPair::make(Field, Field->getAccess()),
                            {Field->getDeclName(), At}, nullptr,
                            Field->getType().getNonReferenceType(), VK_LValue,
                            OK_Ordinary, NOUR_None);
}

/// Whether a copy constructor gives all of its argument to something that is no
/// member. `Module(other)` is an error in a `Cloneable` with today's LibTorch,
/// and was needed while that base was virtual.
static bool copiesBase(const FunctionDecl *Function, ArrayRef<Word> Words) {
  const auto *Copy = dyn_cast<CXXConstructorDecl>(Function);
  if (!Copy || !Copy->isCopyConstructor() ||
      Copy->getParent()->getNumBases() != 1)
    return false;
  const auto *End = llvm::find_if(
      Words, [](const Word &Each) { return Each.is(tok::r_paren); });
  return End != Words.end() && End - Words.begin() > 2 &&
         End[-1].Text == Copy->getParamDecl(0)->getName() &&
         llvm::none_of(Copy->getParent()->fields(),
                       [&](const FieldDecl *Field) {
                         return Field->getName() == Words[1].Text;
                       });
}

Expr *HoleMaker::make(const Text &Lost, QualType Type) {
  Last.clear();
  Named Assigned;
  facts::forEachStatement(Lost.Parsed, [&](const Stmt *S) {
    ValueDecl *Name = nullptr;
    if (const auto *Use = dyn_cast<DeclRefExpr>(S))
      Name = const_cast<ValueDecl *>(Use->getDecl());
    else if (const auto *Access = dyn_cast<MemberExpr>(S);
             Access && Method &&
             isa<CXXThisExpr>(Access->getBase()->IgnoreImpCasts()))
      Name = dyn_cast<FieldDecl>(Access->getMemberDecl());
    // `&Class::member` names a field outside its class too.
    if ((Method && isa_and_nonnull<FieldDecl>(Name)) ||
        llvm::is_contained(Locals, Name))
      Last.insert(Name);
  });
  readWords(Lost, Assigned);
  facts::Hole Does;
  Does.MaySetGradMode = mayBeGuard(Lost);
  Does.CopiesBase = Lost.Initializes && copiesBase(Function, Lost.Words);
  for (const auto &[Name, Next] :
       llvm::zip(Lost.Words, llvm::drop_begin(Lost.Words, !Lost.Words.empty())))
    if (Name.isName() && Next.is(tok::l_paren)) {
      Does.NamesUpdate |= Name.Text.contains_insensitive("backward") ||
                          Name.Text.contains_insensitive("step");
      Does.NamesGradients |= Name.Text.contains_insensitive("grad");
    }
  // A macro that is given nothing of ours may name anything itself.
  const bool IsMacro = Type->isVoidType() && isOneMacro(Lost.Words);
  if (IsMacro && Last.empty()) {
    Does.MaySetGradMode = true;
    Last.insert(Locals.begin(), Locals.end());
    if (Method)
      Last.insert(nullptr);
  }
  Does.MayJump = Type->isVoidType() &&
                 (IsMacro || llvm::any_of(Lost.Words, [](const Word &Each) {
                    return llvm::is_contained(
                        {"return", "break", "continue", "goto"}, Each.Text);
                  }));

  const SourceLocation At = Lost.Range.getBegin();
  SmallVector<Expr *> Operands;
  for (size_t Next = 0; Next < Last.size(); ++Next) {
    ValueDecl *Name = Last[Next];
    if (Name && isUnknown(Name)) {
      if (!Holding.contains(Name))
        (isa<ParmVarDecl>(Name) ? Does.UsesUnknownArgument
                                : Does.UsesUnknownStore) = true;
      Last.set_union(Holding.lookup(Name));
      continue;
    }
    Operands.push_back(operandFor(Name, At));
    if (Name && (IsMacro ? api::kindOf(Name->getType()) == api::TypeKind::Tensor
                         : Assigned.contains(Name)))
      Does.Assigned.push_back(Operands.back());
  }
  // A local of unknown type may keep what it meets.
  for (const ValueDecl *Name : Last)
    if (const auto Known = Holding.find(Name); Known != Holding.end())
      Known->second.set_union(Last);
  Expr *Call = CallExpr::Create(
      Context, RecoveryExpr::Create(Context, Context.IntTy, At, At, {}),
      Operands, Type.getNonReferenceType(), VK_PRValue, Lost.Range.getEnd(),
      {});
  Found.Holes[Call] = std::move(Does);
  Found.Patched.insert(facts::keyOf(Function));
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Function->getDeclContext()))
    Found.Patched.insert(facts::keyOf(Class));
  return Call;
}

} // namespace clang::nntidy::driver
