#include "report/Diagram.h"

#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::report {

using llvm::ArrayRef;
using llvm::StringRef;

std::string printable(StringRef Text) {
  std::string Escaped;
  llvm::raw_string_ostream Out(Escaped);
  for (const char C : Text)
    if (static_cast<unsigned char>(C) < ' ')
      Out.write_escaped(StringRef(&C, 1));
    else
      Out << C;
  return Escaped;
}

static void printBranches(const Node &Parent, const std::string &Indent,
                          llvm::raw_ostream &Out) {
  for (const Node &Child : Parent.Children) {
    const bool IsLast = &Child == &Parent.Children.back();
    Out << Indent << (IsLast ? "`-- " : "|-- ") << printable(Child.Label)
        << '\n';
    printBranches(Child, Indent + (IsLast ? "    " : "|   "), Out);
  }
}

void drawAsText(ArrayRef<Node> Roots, llvm::raw_ostream &Out) {
  llvm::ListSeparator Gap("\n");
  for (const Node &Root : Roots) {
    Out << Gap << printable(Root.Label) << '\n';
    printBranches(Root, "", Out);
  }
}

static unsigned printBox(const Node &Box, unsigned &Count,
                         llvm::raw_ostream &Out) {
  const unsigned Id = Count++;
  Out << "  n" << Id << "[\"";
  // Mermaid reads HTML and Markdown in a label, even inside quotes.
  for (const unsigned char C : Box.Label)
    if (llvm::isAlnum(C) || C >= 0x80 || StringRef(" _.,:/()-").contains(C))
      Out << C;
    else
      Out << '#' << unsigned{C} << ';';
  Out << "\"]" << (Box.Faulty ? ":::fault\n" : "\n");
  for (const Node &Child : Box.Children) {
    const unsigned To = printBox(Child, Count, Out);
    Out << "  n" << Id << (Child.Faulty ? " -.-> n" : " --> n") << To << '\n';
  }
  return Id;
}

void drawAsMermaid(ArrayRef<Node> Roots, llvm::raw_ostream &Out) {
  Out << "flowchart LR\n  classDef fault stroke:#d00,stroke-width:2px\n";
  unsigned Count = 0;
  for (const Node &Root : Roots)
    printBox(Root, Count, Out);
}

} // namespace clang::nntidy::report
