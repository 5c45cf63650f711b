#include "driver/parse/Joint.h"

#include "driver/parse/Insertion.h"
#include "clang/Basic/DiagnosticParse.h"

namespace clang::nntidy::driver {

/// Empty declarations, each on a line of its own. The parser looks one token
/// ahead, and may skip one to recover from an error, so there are three.
constexpr StringRef EndOfSource = "; // end";

std::string jointText(const Job &Program) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const Job &Source : Program.Members) {
    for (const StringRef Option : Source.Command.Macros) {
      if (llvm::is_contained(Program.Command.Macros, Option))
        continue;
      const auto [Name, Value] = Option.drop_front(2).split('=');
      if (Option.starts_with("-U"))
        Out << "#undef " << Name << '\n';
      else
        Out << "#define " << Name << ' ' << (Option.contains('=') ? Value : "1")
            << '\n';
    }
    for (const std::string &Header : Source.Command.Forced)
      Out << "#include \"" << Header << "\"\n";
    Out << "#include \"" << Source.File << "\"\n" << EndOfSource << "\n;\n;\n";
  }
  return Text;
}

JointParse::JointParse(const Job &Program, Preprocessor &Directives)
    : Directives(Directives), Sources(Directives.getSourceManager()) {
  auto Watcher = std::make_unique<MacroScopes>(
      Directives, [this](const FileEntry *Header) { Names->show(Header); });
  Macros = Watcher.get();
  Directives.addPPCallbacks(std::move(Watcher));
  const std::string Text = jointText(Program);
  unsigned Number = 0;
  for (const StringRef Line : llvm::split(Text, '\n'))
    if (++Number; Line == EndOfSource)
      Ends.push_back(Number);
}

/// Closes the namespaces that a source leaves open, so that the program need
/// not be parsed again without it.
void JointParse::read(const Token &Next, const DeclContext *Current) {
  if (Next.isNot(tok::semi) || !isa_and_nonnull<NamespaceDecl>(Current) ||
      !Sources.isWrittenInMainFile(Next.getLocation()) ||
      !llvm::binary_search(
          Ends, Sources.getSpellingLineNumber(Next.getLocation()) - 1))
    return;
  SmallVector<tok::TokenKind> Braces;
  for (; isa<NamespaceDecl>(Current); Current = Current->getLexicalParent())
    if (const auto *Open = cast<NamespaceDecl>(Current); !Open->isNested()) {
      Directives.Diag(Open->getLocation(), diag::err_expected) << tok::r_brace;
      Braces.push_back(tok::r_brace);
    }
  Braces.append(2, tok::semi);
  insertTokens(Directives, Braces, Next.getLocation());
}

void JointParse::parsed(const Decl *Top) {
  if (!isa<EmptyDecl>(Top) || !Sources.isWrittenInMainFile(Top->getLocation()))
    return;
  const size_t Ended =
      llvm::upper_bound(Ends,
                        Sources.getSpellingLineNumber(Top->getLocation())) -
      Ends.begin();
  if (Ended <= Misfits.size())
    return;
  if (Misfits.size() + 1 < Ended)
    Misfits.emplace_back("it leaves a bracket open");
  Misfits.resize(Ended);
  Names->endSource();
  if (const StringRef Macro = Macros->endSource(); !Macro.empty())
    Misfits.back() =
        ("it gives a shared header another meaning of '" + Macro + "'").str();
}

std::vector<std::string> JointParse::finish() {
  if (Misfits.size() < Ends.size())
    Misfits.emplace_back("it leaves a bracket open");
  Misfits.resize(Ends.size());
  Names->link();
  return std::move(Misfits);
}

} // namespace clang::nntidy::driver
