#include "codegen/migrate/Rewrite.h"

#include "api/Keys.h"
#include "api/Shapes.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::migrate {

using checks::Fix;

const CXXBaseSpecifier *libraryBaseOf(const CXXRecordDecl *Class) {
  const auto *Found = llvm::find_if(Class->bases(), [](const auto &Base) {
    const CXXRecordDecl *Own = api::classOf(Base.getType());
    return api::isModuleBase(Own) || api::isCloneableBase(Own);
  });
  return Found == Class->bases_end() ? nullptr : Found;
}

static std::string marksOf(const Slot &Own) {
  std::string Marks;
  if (Own.Role != api::Role::Module)
    Marks += Own.Role == api::Role::Parameter ? "NNTIDY_PARAMETER "
                                              : "NNTIDY_BUFFER ";
  if (Own.IsFrozen)
    Marks += "NNTIDY_FROZEN ";
  if (Own.IsOptional)
    Marks += Own.UnlessEmpty ? "NNTIDY_UNLESS_EMPTY " : "NNTIDY_OPTIONAL ";
  if (Own.ByTurns)
    Marks += "NNTIDY_BY_TURNS ";
  StringRef Default = Own.Name;
  Default.consume_back("_");
  if (Own.Key != Default)
    Marks += "NNTIDY_NAME(" + api::stringLiteral(Own.Key) + ") ";
  return Marks;
}

static Fix::Lines orderMark(ArrayRef<Slot> Slots) {
  constexpr size_t Width = 72;
  constexpr StringRef Opening = "NNTIDY_ORDER(";
  Fix::Lines Lines{Opening.str() + Slots.front().Name};
  for (const Slot &Each : Slots.drop_front()) {
    Lines.back() += ",";
    if (Lines.back().size() + Each.Name.size() > Width)
      Lines.emplace_back(Opening.size() - 1, ' ');
    Lines.back() += " " + Each.Name;
  }
  Lines.back() += ");";
  return Lines;
}

namespace {

class ClassRewriter {
public:
  ClassRewriter(const facts::UserCode &Code, const CXXRecordDecl *Class,
                const Layout &Members, Fix &Edits)
      : Context(Code.context()), Sources(Context.getSourceManager()),
        Class(Class), Members(Members), Edits(Edits) {}

  void replaceBase(TypeLoc Written);
  void addModuleMark();
  Refused markDeclaration(ArrayRef<const FieldDecl *> Fields);
  Refused addMembers();

private:
  StringRef textOf(SourceLocation Begin, SourceLocation End) const {
    return Lexer::getSourceText(CharSourceRange::getCharRange(Begin, End),
                                Sources, Context.getLangOpts());
  }
  SourceLocation tokenAfter(SourceLocation Token) const {
    const auto Next =
        Lexer::findNextToken(Sources.getExpansionRange(Token).getEnd(), Sources,
                             Context.getLangOpts());
    return Next ? Next->getLocation() : SourceLocation();
  }
  std::string marksFor(const FieldDecl *Field) const;
  void addLines(SourceLocation After, const Fix::Lines &New);

  const ASTContext &Context;
  const SourceManager &Sources;
  const CXXRecordDecl *Class;
  const Layout &Members;
  Fix &Edits;
  /// The end of what `NNTIDY_MODULE` follows.
  SourceLocation Head;
};

} // namespace

void ClassRewriter::replaceBase(TypeLoc Written) {
  const StringRef Text =
      textOf(Written.getBeginLoc(), Edits.endOf(Written.getEndLoc()));
  if (api::isModuleBase(api::classOf(Written.getType())))
    Edits.replace(Written.getSourceRange(), "nntidy::Module");
  else
    Edits.replace(Written.getSourceRange(),
                  "nntidy::Cloneable" +
                      (Text.contains('<')
                           ? Text.drop_front(Text.find('<')).str()
                           : "<" + Class->getNameAsString() + ">"));
}

/// They get lines of their own, unless code follows \p After on its line.
void ClassRewriter::addLines(SourceLocation After, const Fix::Lines &New) {
  const SourceLocation LineEnd = Edits.endOfLine(After);
  const auto Like = llvm::find_if(Class->decls(), [&](const Decl *D) {
    return !D->isImplicit() && !isa<AccessSpecDecl>(D) &&
           Edits.before(D->getBeginLoc()).trim().empty();
  });
  const std::string Indent =
      Like == Class->decls_end()
          ? (Edits.indentAt(Class->getLocation()) + "  ").str()
          : Edits.indentAt(Like->getBeginLoc()).str();
  Edits.insert(LineEnd.isValid() ? LineEnd : After,
               Edits.layOut(New, LineEnd, Indent, ""));
}

void ClassRewriter::addModuleMark() {
  const auto First = llvm::find_if(
      Class->decls(), [](const Decl *D) { return !D->isImplicit(); });
  Head = Edits.endOf(First != Class->decls_end() && isa<AccessSpecDecl>(*First)
                         ? First->getEndLoc()
                         : Class->getBraceRange().getBegin());
  Fix::Lines New{"NNTIDY_MODULE(" + Class->getNameAsString() + ");"};
  // A member that is not registered must not come between two that take turns.
  if (Members.NeedsOrder ||
      std::ranges::adjacent_find(
          Members.Slots, [](const Slot &A, const Slot &B) {
            return B.ByTurns &&
                   B.Field->getFieldIndex() != A.Field->getFieldIndex() + 1;
          }) != Members.Slots.end())
    llvm::append_range(New, orderMark(Members.Slots));
  if (Head.isValid())
    addLines(Head, New);
  else
    Edits.refuse();
}

std::string ClassRewriter::marksFor(const FieldDecl *Field) const {
  if (const Slot *Own = Members.slotOf(Field))
    return marksOf(*Own);
  return api::shapeOf(Field->getType()).Holds == api::Shape::Leaf::Nothing ||
                 api::isIgnored(Field)
             ? ""
             : "NNTIDY_IGNORE ";
}

/// A mark is for all the \p Fields of a declaration, so that is split where
/// they differ.
Refused ClassRewriter::markDeclaration(ArrayRef<const FieldDecl *> Fields) {
  const SourceLocation Begin =
      Sources.getExpansionLoc(Fields[0]->getBeginLoc());
  const StringRef Declared = textOf(Begin, Fields[0]->getLocation());
  const StringRef Type = Declared.rtrim("*& \t\r\n");
  for (const auto [Index, Field] : llvm::enumerate(Fields)) {
    const Slot *Own = Members.slotOf(Field);
    const std::string Marks = marksFor(Field);
    if (Own && api::marksOf(Field).any())
      return Refusal{Field->getLocation(),
                     quoted(Field) + " has a mark, and is registered by hand"};
    if (!Marks.empty() &&
        (Field->getLocation().isMacroID() || Field->isAnonymousStructOrUnion()))
      return Refusal{Field->getLocation(), "this member cannot take a mark"};
    if (Own && Own->StartsNull)
      Edits.insert(Edits.endOf(Field->getLocation()), "{nullptr}");
    if (Own && Own->BecomesShared) {
      if (Fields.size() > 1 || !Declared.contains('*'))
        return Refusal{Field->getLocation(),
                       quoted(Field) +
                           " is a raw pointer; make it a std::shared_ptr"};
      Edits.edit(Begin, Field->getLocation(),
                 Marks + "std::shared_ptr<" + Type + "> ");
    } else if (Index == 0) {
      if (!Marks.empty())
        Edits.insert(Begin, Marks);
    } else if (Marks != marksFor(Fields[Index - 1])) {
      const SourceLocation Comma = tokenAfter(Fields[Index - 1]->getEndLoc());
      const SourceLocation Next = tokenAfter(Comma);
      const StringRef Comments = textOf(Edits.endOf(Comma), Next).rtrim();
      const bool OwnLines =
          Edits.before(Begin).trim().empty() || Comments.contains("//");
      Edits.edit(Comma, Next,
                 ";" + Comments +
                     Edits.layOut({(Marks + Type + " ").str()},
                                  OwnLines ? Begin : SourceLocation(),
                                  Edits.indentAt(Begin), ""));
    }
  }
  return std::nullopt;
}

Refused ClassRewriter::addMembers() {
  Fix::Lines New;
  for (const Slot &Own : Members.Slots) {
    if (Own.Field)
      continue;
    const QualType Type = facts::withoutCopies(Own.Site->getArg(1))
                              ->getType()
                              .getCanonicalType()
                              .getUnqualifiedType();
    if (Own.Role == api::Role::Module && Type->isDependentType())
      return Refusal{Own.Site->getExprLoc(),
                     "no member holds '" + Own.Key + "'"};
    New.push_back(marksOf(Own) +
                  (Own.Role == api::Role::Module
                       ? Type.getAsString(Context.getPrintingPolicy()) + " " +
                             Own.Name + "{nullptr};"
                       : "torch::Tensor " + Own.Name + ";"));
  }
  SourceLocation After = Head;
  for (const FieldDecl *Field : Class->fields())
    if (!Field->isImplicit())
      After = Edits.endOf(tokenAfter(Field->getEndLoc()));
  if (!New.empty() && After.isValid())
    addLines(After, New);
  return std::nullopt;
}

Refused rewriteClass(const facts::UserCode &Code, const CXXRecordDecl *Class,
                     const Construction &Built, const Layout &Members,
                     Fix &Into) {
  ClassRewriter Rewriter(Code, Class, Members, Into);
  if (const CXXBaseSpecifier *Base = libraryBaseOf(Class)) {
    Rewriter.replaceBase(Base->getTypeSourceInfo()->getTypeLoc());
    for (const FunctionDecl *Each : Built.Builders)
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Each))
        for (const CXXCtorInitializer *Given : Constructor->inits())
          if (Given->isWritten() && Given->isBaseInitializer() &&
              api::classOf(QualType(Given->getBaseClass(), 0)) ==
                  api::classOf(Base->getType()))
            Rewriter.replaceBase(Given->getBaseClassLoc());
  }
  Rewriter.addModuleMark();
  const auto Fields = llvm::to_vector_of<const FieldDecl *>(Class->fields());
  for (ArrayRef<const FieldDecl *> Rest = Fields; !Rest.empty();) {
    const auto Together = Rest.take_while([&](const FieldDecl *Each) {
      return Each->getBeginLoc() == Rest.front()->getBeginLoc();
    });
    if (Refused Why = Rewriter.markDeclaration(Together))
      return Why;
    Rest = Rest.drop_front(Together.size());
  }
  return Rewriter.addMembers();
}

} // namespace clang::nntidy::migrate
