#include "codegen/migrate/Rewrite.h"

#include "api/Shapes.h"
#include "api/Types.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Leftovers.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::migrate {

using checks::Fix;

constexpr StringRef Call = "register_members()";

namespace {

class ConstructionRewriter {
public:
  ConstructionRewriter(const facts::UserCode &Code, const CXXRecordDecl *Class,
                       const Construction &Built, const Layout &Members,
                       Fix &Edits)
      : Code(Code), Sources(Code.context().getSourceManager()), Class(Class),
        Built(Built), Members(Members), Edits(Edits) {}

  Refused rewrite();

private:
  void noteParents(const Stmt *S);
  const Stmt *userOf(const Stmt *S) const;
  facts::Path pathTo(const Stmt *S) const;
  void remove(const Stmt *S);
  std::string commentsFrom(SourceLocation Begin, SourceLocation End,
                           StringRef Indent) const;
  void realign(CharSourceRange Value, ptrdiff_t Columns);
  void unwrapCall(const CallExpr *Site);
  void sharePointers(const FunctionDecl *Function);
  Refused addCall(const Step &Anchor);

  const facts::UserCode &Code;
  const SourceManager &Sources;
  const CXXRecordDecl *Class;
  const Construction &Built;
  const Layout &Members;
  Fix &Edits;
  llvm::DenseMap<const Stmt *, const Stmt *> Parents;
  /// The removed statements that `register_members()` took the place of.
  llvm::SmallPtrSet<const Stmt *, 2> Replaced;
};

} // namespace

void ConstructionRewriter::noteParents(const Stmt *S) {
  for (const Stmt *Child : S->children())
    Parents[Child] = S;
}

/// The first node above \p S that is written in the source; null if none.
const Stmt *ConstructionRewriter::userOf(const Stmt *S) const {
  const Stmt *Parent = Parents.lookup(S);
  return Parent && Parent->getSourceRange() == S->getSourceRange()
             ? userOf(Parent)
             : Parent;
}

facts::Path ConstructionRewriter::pathTo(const Stmt *S) const {
  const facts::Path Down(Code, S->getBeginLoc());
  for (const Stmt *Holder : Down.nodes())
    if (const facts::Path At = Down.within(Holder);
        At.statement() &&
        At.statement()->getSourceRange() == S->getSourceRange())
      return At;
  return Down.within(nullptr);
}

/// The comments from \p Begin up to \p End, each followed by what lets code go
/// on after it.
std::string ConstructionRewriter::commentsFrom(SourceLocation Begin,
                                               SourceLocation End,
                                               StringRef Indent) const {
  std::string Text;
  for (const StringRef Each : commentsIn(Code.context(), Begin, End))
    Text +=
        Each.str() +
        Edits.layOut({""}, Each.starts_with("//") ? Begin : SourceLocation(),
                     Indent, "");
  return Text;
}

void ConstructionRewriter::remove(const Stmt *S) {
  const Stmt *User = userOf(S);
  SourceLocation Begin = S->getBeginLoc(), End = Edits.endOf(S);
  if (!Begin.isFileID() || End.isInvalid()) {
    Edits.refuse();
    return;
  }
  const StringRef Indent = Edits.indentAt(Begin);
  if (const auto *Comma = dyn_cast_or_null<BinaryOperator>(User)) {
    const bool IsFirst = Comma->getBeginLoc() == Begin;
    End =
        IsFirst ? Comma->getRHS()->getBeginLoc() : Edits.endOf(S->getEndLoc());
    Begin = IsFirst ? Begin : Comma->getOperatorLoc();
    return Edits.edit(Begin, End, commentsFrom(Begin, End, Indent));
  }
  // Inside another `if`, an `else` that goes could leave that one's to this.
  if (const auto *If = dyn_cast_or_null<IfStmt>(User);
      If && If->getElse() == S && isa_and_nonnull<CompoundStmt>(userOf(If)) &&
      commentsIn(Code.context(), Edits.endOf(If->getThen()), End).empty())
    return Edits.edit(Edits.endOf(If->getThen()), End, "");
  const std::string Comments = commentsFrom(Begin, End, Indent);
  if (llvm::is_contained(
          llvm::map_range(Members.Anchors, std::mem_fn(&Step::After)), S)) {
    Edits.edit(Begin, End, Comments + Call + ";");
    Replaced.insert(S);
  } else if (!isa_and_nonnull<CompoundStmt>(User)) {
    Edits.edit(Begin, End, Comments + "{}");
  } else if (Comments.empty()) {
    Edits.remove(pathTo(S));
  } else {
    Edits.edit(Begin, End,
               Edits.endOfLine(End).isValid() ? StringRef(Comments).rtrim()
                                              : StringRef(Comments));
  }
}

/// Moves the later lines of \p Value left by \p Columns, if they are aligned
/// with something in its first.
void ConstructionRewriter::realign(CharSourceRange Value, ptrdiff_t Columns) {
  const StringRef Text =
      Edits.after(Value.getBegin())
          .take_front(Sources.getFileOffset(Value.getEnd()) -
                      Sources.getFileOffset(Value.getBegin()));
  const size_t Start = Edits.before(Value.getBegin()).size();
  if (Columns <= 0 || Text.contains("R\"") || Text.contains("register_") ||
      Text.contains('\\'))
    return;
  for (size_t At = Text.find('\n'); At != StringRef::npos;
       At = Text.find('\n', At + 1))
    if (Text.find_first_not_of(' ', At + 1) > At + Start) {
      const auto Line =
          Value.getBegin().getLocWithOffset(static_cast<int>(At) + 1);
      Edits.edit(Line, Line.getLocWithOffset(static_cast<int>(Columns)), "");
    }
}

/// Whether `.ptr()` or `->` can follow \p E.
static bool isPostfix(const Expr *E) {
  E = E->IgnoreUnlessSpelledInSource();
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(E))
    return Operator->getOperator() == OO_Call ||
           Operator->getOperator() == OO_Subscript;
  return !isa<UnaryOperator, BinaryOperator, AbstractConditionalOperator,
              CStyleCastExpr>(E);
}

/// Whether any expression can stand as an operand of \p User.
static bool takesAnyOperand(const Stmt *User, const Stmt *Operand) {
  if (const auto *Operator = dyn_cast_or_null<CXXOperatorCallExpr>(User))
    return Operator->isAssignmentOp() &&
           Operator->getBeginLoc() != Operand->getBeginLoc();
  if (const auto *Operator = dyn_cast_or_null<BinaryOperator>(User))
    return Operator->isAssignmentOp() || Operator->isCommaOp();
  return !isa_and_nonnull<MemberExpr, CXXDependentScopeMemberExpr,
                          UnaryOperator, CStyleCastExpr>(User);
}

/// Leaves only the value of a `register_*` call.
void ConstructionRewriter::unwrapCall(const CallExpr *Site) {
  const Expr *Value = Site->getArg(1);
  const QualType Given = facts::withoutCopies(Value)->getType();
  std::string Before, After;
  bool Binds = isPostfix(Value);
  // The call gave a `shared_ptr`, which a holder does not convert to.
  if (const FieldDecl *Field = Members.Destinations.lookup(Site);
      Field && api::isHolder(Given)) {
    const QualType Kept = api::shapeOf(Field->getType()).Type;
    if (api::kindOf(Kept) == api::TypeKind::Handle &&
        api::classOf(Kept) != api::classOf(Given)) {
      Before = Binds ? "" : "(";
      After = Binds ? ".ptr()" : ").ptr()";
      Binds = true;
    }
  }
  if (Edits.after(Value->getBeginLoc()).starts_with("{"))
    Before += "torch::Tensor";
  for (const Slot &Each : Members.Slots)
    if (!Each.Field && Each.Site == Site) {
      Before.insert(0, Each.Name + " = ");
      Binds = false;
    }
  if (!Binds && !takesAnyOperand(userOf(Site), Site)) {
    Before = "(" + Before;
    After += ")";
  }
  const CharSourceRange Kept =
      Sources.getExpansionRange(Value->getSourceRange());
  const SourceLocation Begin = Site->getBeginLoc();
  const SourceLocation End = Edits.endOf(Kept.getEnd());
  const std::string Indent = (Edits.indentAt(Begin) + "    ").str();
  const std::string Trailing = commentsFrom(End, Site->getRParenLoc(), Indent);
  Before = commentsFrom(Begin, Kept.getBegin(), Indent) + Before;
  Edits.edit(Begin, Kept.getBegin(), Before);
  Edits.edit(
      End, Edits.endOf(Site->getRParenLoc()),
      After + (Trailing.empty() ? "" : " ") +
          StringRef(Trailing).drop_back(StringRef(Trailing).ends_with("*/ ")));
  if (!StringRef(Before).contains('\n'))
    realign(CharSourceRange::getCharRange(Kept.getBegin(), End),
            std::ssize(Edits.before(Kept.getBegin())) -
                std::ssize(Edits.before(Begin)) - std::ssize(Before));
}

/// `encoder = new Vgg(...)` becomes `encoder.reset(new Vgg(...))`.
void ConstructionRewriter::sharePointers(const FunctionDecl *Function) {
  facts::forEachStatement(Function, [&](const Stmt *S) {
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    if (!Assignment || Assignment->getOpcode() != BO_Assign)
      return;
    const auto *Field =
        dyn_cast_or_null<FieldDecl>(nameIn(Assignment->getLHS()));
    const Slot *Own = Field ? Members.slotOf(Field) : nullptr;
    if (Own && Own->BecomesShared &&
        !api::isNull(api::unwrap(Assignment->getRHS())->getType()))
      Edits
          .replaceBetween(Assignment->getLHS(), Assignment->getRHS(), ".reset(")
          .append(Assignment, ")");
  });
}

Refused ConstructionRewriter::addCall(const Step &Anchor) {
  const Fix::Lines New{(Call + ";").str()};
  if (Anchor.After && Anchor.After != Anchor.In->getBody()) {
    if (!Replaced.contains(Anchor.After))
      Edits.addAfter(pathTo(Anchor.After), New);
    return std::nullopt;
  }
  if (!Anchor.In && Members.Slots.empty() && !api::isCloneable(Class))
    return std::nullopt;
  // `Net()` sets such a member to zero only while the constructor has no body.
  if (!Anchor.After)
    for (const FieldDecl *Field : Class->fields())
      if (!Field->hasInClassInitializer() &&
          Field->getType().isTrivialType(Code.context()))
        return Refusal{Field->getLocation(),
                       "it needs a constructor, which would leave " +
                           quoted(Field) + " unset; give that a value"};
  Edits.addToConstructor(Class, Anchor.In, Fix::Start, New);
  return std::nullopt;
}

Refused ConstructionRewriter::rewrite() {
  for (const auto &[Site, In] : Built.Sites)
    if (Site->getBeginLoc().isMacroID() || Site->getRParenLoc().isMacroID())
      return Refusal{Site->getExprLoc(), "it registers inside a macro"};
  const auto Note = [&](const Stmt *S) { noteParents(S); };
  for (const FieldDecl *Field : Class->fields())
    facts::forEachStatement(Field->getInClassInitializer(), Note);
  llvm::SmallPtrSet<const CallExpr *, 16> Gone;
  for (const FunctionDecl *Function : Built.Builders) {
    facts::forEachStatement(Function, Note);
    const Leftovers Unneeded(Code, Function, Built, Members);
    if (Refused Why = Unneeded.findSharedCounter())
      return Why;
    for (const Stmt *S : Unneeded.outermost())
      remove(S);
    for (const VarDecl *Each : Unneeded.unusedVariables())
      Edits.insert(Each->getBeginLoc(), "[[maybe_unused]] ");
    for (const auto &[Site, In] : Built.Sites)
      if (In == Function && Unneeded.covers(Site))
        Gone.insert(Site);
    sharePointers(Function);
  }
  for (const auto &[Site, In] : Built.Sites)
    if (!Gone.contains(Site))
      unwrapCall(Site);
  for (const Step &Anchor : Members.Anchors)
    if (Refused Why = addCall(Anchor))
      return Why;
  return std::nullopt;
}

Refused rewriteConstruction(const facts::UserCode &Code,
                            const CXXRecordDecl *Class,
                            const Construction &Built, const Layout &Members,
                            Fix &Into) {
  return ConstructionRewriter(Code, Class, Built, Members, Into).rewrite();
}

} // namespace clang::nntidy::migrate
