#include "checks/Fix.h"

#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::checks {

static bool isBlank(char C) { return C == ' ' || C == '\t'; }
static bool endsLine(char C) { return C == '\n' || C == '\r'; }

Fix::Fix(const facts::UserCode &Code, const Twine &Title)
    : Code(&Code), Sources(&Code.context().getSourceManager()),
      Title(Title.str()) {}

Fix &Fix::refuseIfConditional(const NamedDecl *Member) {
  Possible &=
      !Code->conditionals().mention(Member->getName(), Member->getLocation()) &&
      llvm::none_of(Hints, [&](const FixItHint &Hint) {
        return Code->conditionals().mention(Member->getName(),
                                            Hint.RemoveRange.getBegin());
      });
  return *this;
}

Fix &Fix::refuse() {
  Possible = false;
  return *this;
}

bool Fix::canEdit(SourceLocation Location) {
  return Possible &= Location.isValid() && Location.isFileID() &&
                     !api::LibraryFiles(*Sources).contains(Location);
}

bool Fix::canEdit(const facts::Path &At) {
  const Stmt *S = At.statement();
  return Possible &= S && canEdit(S->getBeginLoc()) && canEdit(endOf(S)) &&
                     canEdit(At.holder()->getBeginLoc());
}

void Fix::edit(SourceLocation Begin, SourceLocation End, const Twine &Text) {
  if (!canEdit(Begin) || !canEdit(End))
    return;
  if (const FunctionDecl *Function = Code->bodies().functionAt(Begin))
    Possible &= !Code->conditionals().within(Function->getSourceRange()) &&
                !Code->hasHoles(Function);
  Hints.push_back(FixItHint::CreateReplacement(
      CharSourceRange::getCharRange(Begin, End), Text.str()));
}

/// The part of its line before \p Location.
StringRef Fix::before(SourceLocation Location) const {
  const auto [File, Offset] = Sources->getDecomposedExpansionLoc(Location);
  const StringRef Text = Sources->getBufferData(File).take_front(Offset);
  return Text.drop_front(Text.find_last_of("\r\n") + 1);
}

StringRef Fix::after(SourceLocation Location) const {
  const auto [File, Offset] = Sources->getDecomposedExpansionLoc(Location);
  return Sources->getBufferData(File).drop_front(Offset);
}

StringRef Fix::indentAt(SourceLocation Location) const {
  return before(Location).take_while(isBlank);
}

StringRef Fix::lineEnd(SourceLocation Location) const {
  const StringRef Text = Sources->getBufferData(
      Sources->getFileID(Sources->getExpansionLoc(Location)));
  const StringRef Rest = after(Location);
  const StringRef From = Rest.contains('\n') ? Rest : Text;
  return From.contains('\n') ? From.take_front(From.find('\n') + 1).detectEOL()
                             : From.detectEOL();
}

/// One level of indentation, as the lines of the two places show it.
std::string Fix::step(SourceLocation Inner, SourceLocation Outer) const {
  StringRef Indent = indentAt(Inner);
  if (Indent.consume_front(indentAt(Outer)) && !Indent.empty())
    return Indent.str();
  return indentAt(Inner).ends_with("\t") ? "\t" : "  ";
}

SourceLocation Fix::endOf(SourceLocation Token) const {
  return Lexer::getLocForEndOfToken(Token, 0, *Sources,
                                    Code->context().getLangOpts());
}

SourceLocation Fix::endOf(const Stmt *S) const {
  const SourceLocation End = endOf(S->getEndLoc());
  if (End.isInvalid() || before(End).ends_with(";"))
    return End;
  const std::optional<Token> Next = Lexer::findNextToken(
      S->getEndLoc(), *Sources, Code->context().getLangOpts());
  return Next && Next->is(tok::semi) ? Next->getEndLoc() : End;
}

SourceLocation Fix::endOfLine(SourceLocation Location) const {
  const StringRef Rest = after(Location).take_until(endsLine);
  const StringRef Trimmed = Rest.trim();
  return (Trimmed.empty() || Trimmed.starts_with("//")) &&
                 !Trimmed.ends_with("\\")
             ? Location.getLocWithOffset(Rest.size())
             : SourceLocation();
}

/// Each line after a line end; or, with no \p Like, after a space.
std::string Fix::layOut(const Lines &New, SourceLocation Like, StringRef Indent,
                        StringRef Step) const {
  std::string Text;
  for (StringRef Line : New) {
    Text += Like.isValid() ? (lineEnd(Like) + Indent).str() : " ";
    while (Line.consume_front("\t"))
      Text += Like.isValid() ? Step : "";
    Text += Line;
  }
  return Text;
}

StringRef Fix::textOf(const Stmt *S) {
  const StringRef Text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(S->getSourceRange()),
                           *Sources, Code->context().getLangOpts());
  Possible &= !Text.empty();
  return Text;
}

std::string Fix::accessOf(const Expr *Member) {
  const auto *Access = dyn_cast<MemberExpr>(api::unwrap(Member));
  if (!Access) {
    refuse();
    return "";
  }
  if (Access->isImplicitAccess())
    return "";
  const StringRef Text = textOf(Access);
  return Text
      .drop_back(
          std::min(Text.size(), Access->getMemberDecl()->getName().size()))
      .str();
}

/// The `p` of `*p`; null for any other expression.
static const Expr *pointerIn(const Expr *E) {
  if (const auto *Builtin = dyn_cast<UnaryOperator>(E);
      Builtin && Builtin->getOpcode() == UO_Deref)
    return Builtin->getSubExpr()->IgnoreImplicit();
  const std::optional<api::Call> C = api::asCall(E);
  return C && C->Operator == OO_Star && C->Receiver && C->Arguments.empty()
             ? C->Receiver->IgnoreImplicit()
             : nullptr;
}

std::string Fix::callOn(const Expr *Object) {
  const Expr *E = Object->IgnoreImplicit();
  facts::forEachStatement(E, [&](const Stmt *S) {
    const auto *Operator = dyn_cast<UnaryOperator>(S);
    Possible &= !Operator || !Operator->isIncrementDecrementOp();
  });
  if (const std::optional<api::Call> C = api::asCall(E);
      C && C->Operator == OO_Arrow)
    return (textOf(C->Receiver) + "->").str();
  // An argument such as `*optimizer` has no parentheses of its own.
  if (const Expr *Pointer = pointerIn(E)) {
    Possible &= Pointer->isGLValue() && !pointerIn(Pointer) &&
                api::pointee(E->getType()) == E->getType();
    return (textOf(Pointer) + "->").str();
  }
  Possible &= !isa<AbstractConditionalOperator>(E);

  if (const auto *This = dyn_cast<CXXThisExpr>(E); This && This->isImplicit())
    return "this->";
  // It is evaluated once more, which must give the same object.
  if (E->isPRValue() && !E->getType()->isPointerType())
    refuse();
  const api::TypeKind Kind = api::kindOf(E->getType());
  if (Kind == api::TypeKind::AnyModule)
    return (textOf(E) + ".ptr()->").str();
  return (textOf(E) +
          (Kind == api::TypeKind::Handle || Kind == api::TypeKind::Borrowed
               ? "->"
               : "."))
      .str();
}

Fix &Fix::insert(SourceLocation Before, const Twine &Text) {
  edit(Before, Before, Text);
  return *this;
}

Fix &Fix::append(const Stmt *After, const Twine &Text) {
  return insert(endOf(After->getEndLoc()), Text);
}

Fix &Fix::replace(SourceRange Tokens, const Twine &Text) {
  if (canEdit(Tokens.getEnd()))
    edit(Tokens.getBegin(), endOf(Tokens.getEnd()), Text);
  return *this;
}

Fix &Fix::replaceBetween(const Stmt *Left, const Stmt *Right,
                         const Twine &Text) {
  edit(endOf(Left->getEndLoc()), Right->getBeginLoc(), Text);
  return *this;
}

Fix &Fix::chain(const Expr *E, StringRef Method) {
  const Expr *Written = E->IgnoreUnlessSpelledInSource();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Written);
  const bool Binds =
      Operator ? Operator->getOperator() == OO_Call ||
                     Operator->getOperator() == OO_Subscript
               : isa<DeclRefExpr, MemberExpr, CallExpr, ParenExpr,
                     CXXTemporaryObjectExpr, CXXFunctionalCastExpr>(Written);
  if (!Binds)
    insert(E->getBeginLoc(), "(");
  return append(E, (Binds ? "." : ").") + Method);
}

/// Lexes forward from \p From, since only newer LLVMs can look back.
SourceLocation Fix::endOfTokenBefore(SourceLocation Location,
                                     SourceLocation From) const {
  SourceLocation End = endOf(From);
  const LangOptions &Language = Code->context().getLangOpts();
  for (auto Next = Lexer::findNextToken(From, *Sources, Language);
       Next && Next->isNot(tok::eof) && Next->getLocation() < Location;
       Next = Lexer::findNextToken(Next->getLocation(), *Sources, Language))
    End = Next->getEndLoc();
  return End;
}

void Fix::surround(const facts::Path &At, const Lines &Before,
                   const Lines &After, bool OwnBlock) {
  if (!canEdit(At))
    return;
  const SourceLocation Begin = At.statement()->getBeginLoc();
  const SourceLocation End = endOf(At.statement());
  const SourceLocation Holder = At.holder()->getBeginLoc();
  const SourceLocation LineEnd = endOfLine(End);
  const bool OwnLines =
      llvm::all_of(before(Begin), isBlank) && LineEnd.isValid();
  const SourceLocation Like = OwnLines ? Begin : SourceLocation();
  const std::string Indent = indentAt(Begin).str(), Step = step(Begin, Holder);
  const bool Braces =
      OwnBlock || !isa<CompoundStmt, SwitchCase, LabelStmt>(At.holder());

  Lines Opening = Before, Closing = After;
  std::string Tail;
  if (Braces && !OwnBlock && OwnLines) {
    insert(endOfTokenBefore(Begin, Sources->getExpansionLoc(Holder)), " {");
    Tail = layOut({"}"}, Like, indentAt(Holder), Step);
  } else if (Braces) {
    Opening.insert(Opening.begin(), "{");
    Closing.emplace_back("}");
  }
  if (!Opening.empty()) {
    Opening.emplace_back();
    const std::string Text = layOut(Opening, Like, Indent, Step);
    insert(Begin,
           StringRef(Text).drop_front(layOut({""}, Like, Indent, Step).size()));
  }
  if (!Closing.empty() || !Tail.empty())
    insert(OwnLines ? LineEnd : End,
           layOut(Closing, Like, Indent, Step) + Tail);
}

Fix &Fix::addBefore(const facts::Path &At, const Lines &New) {
  surround(At, New, {}, /*OwnBlock=*/false);
  return *this;
}

Fix &Fix::addAfter(const facts::Path &At, const Lines &New) {
  surround(At, {}, New, /*OwnBlock=*/false);
  return *this;
}

Fix &Fix::addAround(const facts::Path &At, const Lines &Before,
                    const Lines &After) {
  surround(At, Before, After, /*OwnBlock=*/false);
  return *this;
}

Fix &Fix::enclose(const facts::Path &At, const Lines &Before) {
  surround(At, Before, {}, /*OwnBlock=*/true);
  return *this;
}

Fix &Fix::remove(const facts::Path &At) {
  if (!canEdit(At))
    return *this;
  SourceLocation Begin = At.statement()->getBeginLoc();
  SourceLocation End = endOf(At.statement());
  if (!isa<CompoundStmt>(At.holder())) {
    edit(Begin, End, "{}");
    return *this;
  }
  const StringRef Rest = after(End).take_until(endsLine);
  if (llvm::all_of(before(Begin), isBlank) && llvm::all_of(Rest, isBlank)) {
    // It takes the line end in front, because Clang widens a removal that a
    // space follows.
    const SourceLocation Line =
        Begin.getLocWithOffset(-static_cast<int>(before(Begin).size()));
    const bool AfterCrLf = after(Line.getLocWithOffset(-2)).starts_with("\r\n");
    Begin = Line.getLocWithOffset(AfterCrLf ? -2 : -1);
    End = End.getLocWithOffset(Rest.size());
  } else {
    End = End.getLocWithOffset(Rest.take_while(isBlank).size());
  }
  edit(Begin, End, "");
  return *this;
}

Fix::Lines Fix::statementAt(const facts::Path &At) {
  if (!canEdit(At))
    return {};
  return {Lexer::getSourceText(
              CharSourceRange::getCharRange(At.statement()->getBeginLoc(),
                                            endOf(At.statement())),
              *Sources, Code->context().getLangOpts())
              .str()};
}

Fix &Fix::addToConstructor(const CXXRecordDecl *Class,
                           const FunctionDecl *Constructor, Position Where,
                           const Lines &New) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(
      Constructor && !Constructor->isDefaulted() ? Constructor->getBody()
                                                 : nullptr);
  if (Body && !Body->body_empty()) {
    if (Where == End && Body->size() > 1 &&
        Code->bodies().jumpsOut(Body->body_front(), *(Body->body_end() - 2)))
      return refuse();
    if (Where == End && !isa<ReturnStmt>(Body->body_back()) &&
        Code->bodies().jumpsOut(Body->body_back(), Body->body_back()))
      return refuse();
    const Stmt *Edge = Where == Start ? Body->body_front() : Body->body_back();
    const facts::Path At = facts::Path(*Code, Edge->getBeginLoc()).within(Body);
    return Where == Start || isa<ReturnStmt>(Edge) ? addBefore(At, New)
                                                   : addAfter(At, New);
  }
  const SourceLocation Declared = Constructor ? Constructor->getBeginLoc()
                                              : Class->getBraceRange().getEnd();
  if (!canEdit(Declared))
    return *this;
  const SourceLocation Member =
      Class->field_empty() ? Declared : Class->field_begin()->getLocation();
  const std::string Step = step(Member, Class->getLocation());
  const std::string Indent =
      indentAt(Constructor ? Declared : Class->getLocation()).str() +
      (Constructor ? "" : Step);
  const std::string Block = layOut(New, Declared, Indent + Step, Step) +
                            layOut({"}"}, Declared, Indent, Step);
  if (Body) {
    const SourceLocation Close = Body->getRBracLoc();
    if (!canEdit(Close))
      return *this;
    const StringRef Line = before(Close);
    // The brace is a part of the edit, so that two such fixes are seen to
    // clash.
    if (llvm::all_of(Line, isBlank))
      return replace(
          {Close.getLocWithOffset(-static_cast<int>(Line.size())), Close},
          StringRef(Block).drop_front(lineEnd(Close).size()));
    return replace(Close, Block);
  }
  if (Constructor) {
    // `= default;`
    const FunctionTypeLoc Type = Constructor->getFunctionTypeLoc();
    const SourceLocation Tail =
        Type ? endOf(Type.getLocalRangeEnd()) : SourceLocation();
    if (!canEdit(Tail) || !after(Tail).ltrim().starts_with("="))
      return refuse();
    edit(Tail, Tail.getLocWithOffset(after(Tail).find(';') + 1), " {" + Block);
    return *this;
  }
  if (Class->hasUserDeclaredConstructor() || Class->hasInheritedConstructor() ||
      !Class->getIdentifier() ||
      Code->conditionals().within(Class->getBraceRange()))
    return refuse();
  AccessSpecifier Access = Class->isClass() ? AS_private : AS_public;
  for (const Decl *D : Class->decls())
    if (isa<AccessSpecDecl>(D))
      Access = D->getAccess();
  const StringRef Outer = indentAt(Class->getLocation());
  return replace(
      Declared,
      (Access == AS_public ? "" : layOut({"public:"}, Declared, Outer, "")) +
          layOut({Class->getName().str() + "() {"}, Declared, Indent, "") +
          Block + layOut({"}"}, Declared, Outer, ""));
}

std::string Fix::unusedName(const FunctionDecl *Function,
                            StringRef Name) const {
  std::string Free = Name.str();
  for (unsigned Number = 2; Code->bodies().declares(Function, Free); ++Number)
    Free = (Name + Twine(Number)).str();
  return Free;
}

} // namespace clang::nntidy::checks
