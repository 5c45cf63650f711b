#include "api/Marks.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::api {

static constexpr std::pair<Role, StringRef> RoleNames[] = {
    {Role::Module, "module"},  {Role::Parameter, "parameter"},
    {Role::Buffer, "buffer"},  {Role::Transient, "transient"},
    {Role::Deduced, "deduce"}, {Role::Ignored, "ignore"}};

static SmallVector<StringRef, 2> annotationsOf(const Decl *D) {
  SmallVector<StringRef, 2> Found;
  for (const AnnotateAttr *Attribute : D->specific_attrs<AnnotateAttr>())
    if (StringRef Text = Attribute->getAnnotation();
        Text.consume_front("nntidy::"))
      Found.push_back(Text);
  return Found;
}

Marks marksOf(const Decl *Member) {
  Marks Found;
  for (StringRef Text : annotationsOf(Member)) {
    Found.UnlessEmpty |= Text == "unless-empty";
    Found.Optional |= Text == "optional" || Found.UnlessEmpty;
    Found.ByTurns |= Text == "by-turns";
    Found.Frozen |= Text == "frozen";
    for (const auto &[How, Name] : RoleNames)
      if (Text == Name && !llvm::is_contained(Found.Roles, How))
        Found.Roles.push_back(How);
    if (Text.consume_front("name="))
      Found.Name = Text;
    else if (Text.consume_front("tied="))
      Found.TiedTo = Text;
  }
  return Found;
}

bool isIgnored(const Decl *Member) {
  return Member && llvm::is_contained(annotationsOf(Member), "ignore");
}

SmallVector<StringRef> orderOf(const CXXRecordDecl *Class) {
  SmallVector<StringRef> Names;
  for (const Decl *Member : Class->decls())
    if (isa<TypedefNameDecl>(Member))
      for (StringRef Text : annotationsOf(Member))
        if (Text.consume_front("order="))
          llvm::SplitString(Text, Names, ", ");
  return Names;
}

bool isGeneratedFunction(const Decl *D) {
  return llvm::is_contained(annotationsOf(D->getCanonicalDecl()), "generated");
}

bool isRegisterMembers(const Decl *D) {
  return llvm::is_contained(annotationsOf(D), "register");
}

const CXXMethodDecl *generatedFunctionOf(const CXXRecordDecl *Class) {
  if (Class && Class->hasDefinition())
    for (const CXXMethodDecl *Method : Class->methods())
      if (Method->hasAttrs() && isGeneratedFunction(Method))
        return Method;
  return nullptr;
}

bool isKeyPattern(StringRef Key) {
  return Key.contains("{}") || Key.contains("{+1}");
}

std::string keyOfElement(StringRef Key, size_t Position, StringRef Name) {
  const auto [Front, Rest] = Key.split('{');
  const auto [Offset, Back] = Rest.split('}');
  const std::string Own =
      Name.empty() ? std::to_string(Position + (Offset == "+1")) : Name.str();
  return (isKeyPattern(Key) ? Front + Own + Back : Key + "." + Own).str();
}

bool isInvalidKey(StringRef Key) {
  return Key.empty() || Key.contains('.') || Key == "class";
}

std::string stringLiteral(StringRef Text) {
  std::string Result;
  llvm::raw_string_ostream Out(Result);
  Out << '"';
  Out.write_escaped(Text) << '"';
  return Result;
}

/// The generated function's parameter hides a member of its name.
static std::string reachable(StringRef Member) {
  const bool IsHidden = Member.take_while([](char C) {
    return llvm::isAlnum(C) || C == '_';
  }) == "registry";
  return ((IsHidden ? "this->" : "") + Member).str();
}

std::string registryCall(Role How, StringRef Key, StringRef Member,
                         const Marks &Given) {
  SmallVector<std::string, 3> Options;
  if (Key != Member)
    Options.push_back(".member = " + stringLiteral(Member));
  if (Given.Optional)
    Options.emplace_back(".optional = true");
  if (Given.Frozen)
    Options.emplace_back(".frozen = true");
  if (Given.UnlessEmpty)
    Options.emplace_back(".unless_empty = true");
  const StringRef Method = llvm::find_if(RoleNames, [&](const auto &Entry) {
                             return Entry.first == How;
                           })->second;
  return ("registry." + Method + "(" + stringLiteral(Key) + ", " +
          reachable(Member) +
          (Options.empty() ? "" : ", {" + llvm::join(Options, ", ") + "}") +
          ");")
      .str();
}

std::string registryCallForBase(StringRef Base) {
  return ("registry.base<" + Base + ">(*this);").str();
}

std::string registryCallForTiedLayer(StringRef Member, StringRef Source) {
  return "registry.tie(" + reachable(Member) + "->weight, " +
         reachable(Source) + ");";
}

std::string registryCallForTiedTensor(StringRef Key, StringRef Member,
                                      StringRef Source) {
  return "registry.tie(" + stringLiteral(Key) + ", " + reachable(Member) +
         ", " + reachable(Source) + ");";
}

} // namespace clang::nntidy::api
