#include "codegen/Plan.h"

#include "codegen/Faults.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::codegen {
namespace {

class Planner {
public:
  explicit Planner(const ASTContext &Context)
      : Sources(Context.getSourceManager()), Language(Context.getLangOpts()),
        Policy(Context.getPrintingPolicy()) {}

  /// False if the class cannot be named from a namespace.
  bool name(const CXXRecordDecl *Class, ClassPlan &Into) const;

  /// The `;` or the `{` after the mark; nothing if a macro hides it.
  std::optional<Token> locate(const FunctionDecl *Function,
                              ClassPlan &Into) const;

private:
  std::string declare(const NamedDecl *Parameter, StringRef Name) const;
  std::string header(const TemplateParameterList *Parameters,
                     std::string &Arguments) const;
  std::string textOf(SourceRange Range) const {
    return Lexer::getSourceText(Sources.getExpansionRange(Range), Sources,
                                Language)
        .str();
  }

  const SourceManager &Sources;
  const LangOptions &Language;
  PrintingPolicy Policy;
};

} // namespace

/// A template parameter as it is declared, less its default.
std::string Planner::declare(const NamedDecl *Parameter, StringRef Name) const {
  const std::string Tail =
      ((Parameter->isParameterPack() ? "... " : " ") + Name).str();
  if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter)) {
    const TypeConstraint *Concept = Type->getTypeConstraint();
    return (Concept ? textOf(Concept->getConceptReference()->getSourceRange())
                    : "typename") +
           Tail;
  }
  if (const auto *Template = dyn_cast<TemplateTemplateParmDecl>(Parameter)) {
    std::string Unused;
    return header(Template->getTemplateParameters(), Unused) + " class" + Tail;
  }
  QualType Type = cast<NonTypeTemplateParmDecl>(Parameter)->getType();
  if (const auto *Pack = Type->getAs<PackExpansionType>())
    Type = Pack->getPattern();
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Type.print(Out, Policy, StringRef(Tail).ltrim());
  return Text;
}

std::string Planner::header(const TemplateParameterList *Parameters,
                            std::string &Arguments) const {
  SmallVector<std::string> Declarations, Names;
  for (const NamedDecl *Parameter : *Parameters) {
    const std::string Name =
        Parameter->getIdentifier()
            ? Parameter->getName().str()
            : ("Unnamed" + Twine(Parameters->getDepth()) + Twine(Names.size()))
                  .str();
    Declarations.push_back(declare(Parameter, Name));
    Names.push_back(Name + (Parameter->isParameterPack() ? "..." : ""));
  }
  Arguments = "<" + llvm::join(Names, ", ") + ">";
  const Expr *Requires = Parameters->getRequiresClause();
  return "template <" + llvm::join(Declarations, ", ") + ">" +
         (Requires ? " requires " + textOf(Requires->getSourceRange()) : "");
}

bool Planner::name(const CXXRecordDecl *Class, ClassPlan &Into) const {
  for (const DeclContext *Scope = Class; Scope; Scope = Scope->getParent()) {
    if (Scope->isFunctionOrMethod())
      return false;
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Into.Namespaces.insert(
          Into.Namespaces.begin(),
          StringRef((Space->isInline() ? "inline namespace " : "namespace ") +
                    Space->getName().str())
              .rtrim()
              .str());
    const auto *Each = dyn_cast<CXXRecordDecl>(Scope);
    if (!Each)
      continue;
    if (!Each->getIdentifier())
      return false;
    std::string Arguments;
    if (const TemplateParameterList *Parameters =
            Each->getDescribedTemplateParams())
      Into.Templates.insert(Into.Templates.begin(),
                            header(Parameters, Arguments));
    if (const auto *Special = dyn_cast<ClassTemplateSpecializationDecl>(Each))
      if (const auto *Written = Special->getTemplateArgsAsWritten()) {
        Arguments.clear();
        llvm::raw_string_ostream Out(Arguments);
        printTemplateArgumentList(Out, Written->arguments(), Policy);
      }
    Into.Name = (Each->getName() + Arguments + (Into.Name.empty() ? "" : "::") +
                 Into.Name)
                    .str();
  }
  return true;
}

std::optional<Token> Planner::locate(const FunctionDecl *Function,
                                     ClassPlan &Into) const {
  const SourceLocation Name = Function->getLocation();
  const CharSourceRange Mark = Sources.getImmediateExpansionRange(Name);
  if (Mark.getEnd().isMacroID())
    return std::nullopt;
  const std::optional<Token> First =
      Lexer::findNextToken(Mark.getEnd(), Sources, Language);
  std::optional<Token> Last = First;
  for (int Depth = 0; Last && Last->isNot(tok::eof);
       Last = Lexer::findNextToken(Last->getLocation(), Sources, Language)) {
    Depth += Last->is(tok::l_brace) - Last->is(tok::r_brace);
    if (Depth == 0)
      break;
  }
  if (!Last)
    return std::nullopt;
  Into.Tail = Sources.getFileOffset(Mark.getEnd()) + 1;
  Into.TailLength = Sources.getFileOffset(Last->getEndLoc()) - Into.Tail;
  return First;
}

Plan plan(const facts::UserCode &Code, bool Inline) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const Planner Reader(Code.context());
  Plan Result;
  llvm::DenseSet<const CXXRecordDecl *> Seen;
  for (const CXXRecordDecl *Class : Code.classes()) {
    if (const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern())
      Class = Pattern;
    const std::optional<facts::MarkedClass> Marked = facts::readMarks(Class);
    if (!Marked || !Sources.isInMainFile(Class->getLocation()) ||
        !Seen.insert(Class).second)
      continue;
    for (const facts::MarkedMember &Member : Marked->Members)
      if (Member.Problem != facts::MarkedMember::Fault::None)
        Result.Faults.push_back(
            {Member.Field->getLocation(), explain(*Marked, Member)});

    ClassPlan &Each = Result.Classes.emplace_back();
    Each.Statements = Marked->statements();
    const bool Nameable = Reader.name(Class, Each);
    const std::optional<Token> Tail = Reader.locate(Marked->Function, Each);
    const auto Refuse = [&](StringRef Why) {
      Result.Faults.push_back(
          {Sources.getExpansionLoc(Marked->Function->getLocation()),
           ("'" + Class->getName() + "' " + Why).str()});
    };
    for (const StringRef Name : Marked->Misordered)
      Refuse(("lists '" + Name +
              "' in NNTIDY_ORDER, which takes each of its own tensor and "
              "module members at most once")
                 .str());
    if (Inline && !Tail)
      Refuse("has its NNTIDY_MODULE inside another macro, where --inline "
             "cannot write; generate a header");
    else if (!Inline && Tail && Tail->is(tok::l_brace))
      Refuse("has its code inline; use --inline, or put a ';' in place of the "
             "braces after NNTIDY_MODULE");
    else if (!Inline && !Nameable)
      Refuse("is local or unnamed, so no header can define its code; use "
             "--inline, or move it into a namespace");
  }
  return Result;
}

} // namespace clang::nntidy::codegen
