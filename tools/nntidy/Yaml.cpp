#include "Yaml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

namespace clang::nntidy {

namespace yaml = llvm::yaml;
using llvm::StringRef;

namespace {

/// Where the value of a top-level key stands.
struct Value {
  enum class Form { Absent, Empty, Scalar, Block, List };
  Form Is = Form::Absent;
  /// The offset of its key, and the range of it or of its last item.
  size_t Key = 0, Begin = 0, End = 0;
};

} // namespace

static llvm::Expected<Value> locate(StringRef Text, StringRef Name) {
  llvm::SourceMgr Sources;
  std::string Reason;
  Sources.setDiagHandler(
      [](const llvm::SMDiagnostic &Error, void *Into) {
        *static_cast<std::string *>(Into) = "line " +
                                            std::to_string(Error.getLineNo()) +
                                            ": " + Error.getMessage().str();
      },
      &Reason);
  yaml::Stream Parsed(Text, Sources);
  yaml::Node *Root = Parsed.begin()->getRoot();
  auto *Keys = llvm::dyn_cast_or_null<yaml::MappingNode>(Root);
  if (!Keys && Reason.empty() && !llvm::isa_and_nonnull<yaml::NullNode>(Root))
    Reason = "it is not a mapping";
  Value Found;
  const auto Note = [&](const yaml::Node &Part) {
    Found.Begin = Part.getSourceRange().Start.getPointer() - Text.data();
    Found.End =
        Text.take_front(Part.getSourceRange().End.getPointer() - Text.data())
            .rtrim()
            .size();
  };
  if (Keys)
    for (yaml::KeyValueNode &Each : *Keys) {
      const auto *Key = llvm::dyn_cast_or_null<yaml::ScalarNode>(Each.getKey());
      if (!Key || Key->getRawValue().trim("'\"") != Name)
        continue;
      Found.Key = Key->getRawValue().data() - Text.data();
      Found.Is = Value::Form::Empty;
      yaml::Node *Given = Each.getValue();
      if (auto *List = llvm::dyn_cast<yaml::SequenceNode>(Given)) {
        for (const yaml::Node &Item : *List) {
          Found.Is = Value::Form::List;
          Note(Item);
        }
      } else if (llvm::isa<yaml::ScalarNode, yaml::BlockScalarNode>(Given)) {
        Found.Is = llvm::isa<yaml::ScalarNode>(Given) ? Value::Form::Scalar
                                                      : Value::Form::Block;
        Note(*Given);
      }
    }
  if (!Reason.empty())
    return llvm::createStringError("it is not valid: " + Reason);
  return Found;
}

static std::string inLineEndsOf(StringRef Text, StringRef Lines,
                                StringRef Indent = "") {
  std::string Result;
  for (const StringRef Line : llvm::split(Lines.rtrim('\n'), '\n'))
    Result += (Indent + Line + Text.detectEOL()).str();
  return Result;
}

std::string withLines(StringRef Text, StringRef Lines) {
  return (Text +
          (Text.empty() || Text.ends_with("\n") ? "" : Text.detectEOL()) +
          inLineEndsOf(Text, Lines))
      .str();
}

/// A new top-level key, which must come before the marker that ends a document.
static std::string withKey(StringRef Text, StringRef Lines) {
  const StringRef Body =
      Text.rtrim().ends_with("\n...") ? Text.rtrim().drop_back(3) : Text;
  return withLines(Body, Lines) + Text.drop_front(Body.size()).str();
}

static StringRef lineAt(StringRef Text, size_t Offset) {
  return Text.drop_front(Text.rfind('\n', Offset) + 1).take_until([](char C) {
    return C == '\r' || C == '\n';
  });
}

static size_t endOf(StringRef Line, StringRef Text) {
  return Line.end() - Text.data();
}

static std::string inserted(StringRef Text, size_t Offset,
                            const llvm::Twine &New) {
  return (Text.take_front(Offset) + New + Text.drop_front(Offset)).str();
}

/// \p Text without the `[]` that may stand for the value on \p KeyLine.
static std::string withoutEmptyList(StringRef Text, StringRef KeyLine) {
  std::string Result = Text.str();
  if (const size_t At = KeyLine.find(" []"); At != StringRef::npos)
    Result.erase(KeyLine.data() - Text.data() + At, 3);
  return Result;
}

llvm::Expected<std::string> withChecks(StringRef Text, StringRef Globs) {
  llvm::Expected<Value> Checks = locate(Text, "Checks");
  if (!Checks)
    return Checks.takeError();
  const StringRef Last = lineAt(Text, Checks->End);
  switch (Checks->Is) {
  case Value::Form::Absent:
    return withKey(Text, ("Checks: '" + Globs + "'").str());
  case Value::Form::Empty:
    return inserted(withoutEmptyList(Text, lineAt(Text, Checks->Key)),
                    Text.find(':', Checks->Key) + 1, " '" + Globs + "'");
  case Value::Form::Scalar:
    return inserted(
        Text, Checks->End - StringRef("'\"").contains(Text[Checks->Begin]),
        "," + Globs);
  case Value::Form::Block:
    return inserted(Text, Checks->End,
                    (Last.ends_with(",") ? "" : ",") + Text.detectEOL() +
                        Last.take_while(llvm::isSpace) + Globs);
  default:
    if (!Last.ltrim().starts_with("- "))
      return inserted(Text, Checks->End, ", '" + Globs + "'");
    return inserted(Text, endOf(Last, Text),
                    Text.detectEOL() + Last.take_while(llvm::isSpace) + "- '" +
                        Globs + "'");
  }
}

llvm::Expected<std::string> withRepo(StringRef Text, StringRef Repo) {
  llvm::Expected<Value> Repos = locate(Text, "repos");
  if (!Repos)
    return Repos.takeError();
  if (Repos->Is == Value::Form::Absent)
    return withKey(Text, "repos:\n" + inLineEndsOf("\n", Repo, "  "));
  const StringRef KeyLine = lineAt(Text, Repos->Key);
  StringRef Indent = "  ";
  if (Repos->Is != Value::Form::Empty) {
    const auto Lines = llvm::split(Text.drop_front(endOf(KeyLine, Text)), '\n');
    const auto First =
        std::find_if(Lines.begin(), Lines.end(), [](StringRef Line) {
          return Line.ltrim().starts_with("-");
        });
    if (First == Lines.end() || KeyLine.split('#').first.contains('['))
      return llvm::createStringError(
          "its 'repos' is not a list of lines that start with '-'");
    Indent = (*First).take_while(llvm::isSpace);
  }
  const std::string Plain = withoutEmptyList(Text, KeyLine);
  return inserted(Plain, endOf(lineAt(Plain, Repos->Key), Plain),
                  Text.detectEOL() +
                      StringRef(inLineEndsOf(Text, Repo, Indent)).rtrim());
}

} // namespace clang::nntidy
