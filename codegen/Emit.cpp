#include "codegen/Emit.h"

#include "facts/marks/MarkedClass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy::codegen {

namespace path = llvm::sys::path;

std::string headerNameFor(StringRef Source) {
  return (path::stem(Source) + api::GeneratedSuffix).str();
}

static std::string body(const ClassPlan &Class, StringRef Indent,
                        StringRef Step, StringRef LineEnd) {
  if (Class.Statements.empty())
    return " {}";
  std::string Text = (" {" + LineEnd).str();
  for (const std::string &Statement : Class.Statements)
    Text += (Indent + Step + Statement + LineEnd).str();
  return Text + Indent.str() + "}";
}

std::string emitHeader(StringRef Source, ArrayRef<ClassPlan> Classes) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << api::GeneratedBanner << " from ";
  for (const char C : path::filename(Source))
    Out << (C == '\n' || C == '\r' ? ' ' : C);
  Out << ". Do not edit.\n// clang-format off\n#pragma once\n";

  ArrayRef<std::string> Open;
  const auto MoveTo = [&](ArrayRef<std::string> Wanted) {
    if (Open == Wanted)
      return;
    Out << (Open.empty() ? "" : "\n");
    for (const std::string &Space : llvm::reverse(Open))
      Out << "} // " << Space << '\n';
    Out << (Wanted.empty() ? "" : "\n");
    for (const std::string &Space : Wanted)
      Out << Space << " {\n";
    Open = Wanted;
  };
  for (const ClassPlan &Class : Classes) {
    MoveTo(Class.Namespaces);
    Out << '\n';
    for (const std::string &Line : Class.Templates)
      Out << Line << '\n';
    Out << "inline void " << Class.Name << "::"
        << (Class.Statements.empty() ? "register_members(nntidy::Registry&)"
                                     : api::GeneratedDeclarator)
        << body(Class, "", "  ", "\n") << '\n';
  }
  MoveTo({});
  // A constraint is copied from the source, line ends and all.
  llvm::erase(Text, '\r');
  return Text;
}

std::string inlineBody(StringRef Text, const ClassPlan &Class) {
  const StringRef Before = Text.take_front(Class.Tail);
  const StringRef Indent =
      Before.drop_front(Before.rfind('\n') + 1).take_while(llvm::isSpace);
  return body(Class, Indent, Indent.ends_with("\t") ? "\t" : "  ",
              Text.detectEOL());
}

std::string emitInline(StringRef Source, StringRef Text,
                       ArrayRef<ClassPlan> Classes) {
  std::vector<ClassPlan> Backwards = Classes;
  llvm::sort(Backwards, [](const ClassPlan &A, const ClassPlan &B) {
    return A.Tail > B.Tail;
  });
  std::string Result = Text.str();
  for (const ClassPlan &Class : Backwards) {
    const std::string Body = inlineBody(Text, Class);
    if (facts::tokensOf(Text.substr(Class.Tail, Class.TailLength)) !=
        facts::tokensOf(Body))
      Result.replace(Class.Tail, Class.TailLength, Body);
  }
  return llvm::Regex("^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">]*/)?" +
                         llvm::Regex::escape(headerNameFor(Source)) +
                         "[\">][ \t]*\r?\n?",
                     llvm::Regex::Newline)
      .sub("", Result);
}

} // namespace clang::nntidy::codegen
