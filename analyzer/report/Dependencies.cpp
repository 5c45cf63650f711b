#include "report/Dependencies.h"

namespace clang::nntidy::report {

static std::string escapeForMake(StringRef Path) {
  std::string Text;
  for (const char C : Path) {
    if (C == ' ' || C == '#')
      Text += '\\';
    else if (C == '$')
      Text += '$';
    Text += C;
  }
  return Text;
}

std::string dependencyRule(StringRef Target, ArrayRef<std::string> Files) {
  std::string Text = escapeForMake(Target) + ":";
  for (const std::string &File : Files)
    Text += " \\\n  " + escapeForMake(File);
  return Text + "\n";
}

} // namespace clang::nntidy::report
