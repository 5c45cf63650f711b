#include "facts/marks/MarkedClass.h"

#include "api/Types.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::facts {

using api::Role;
using Fault = MarkedMember::Fault;
using Leaf = api::Shape::Leaf;

std::string MarkedMember::statement() const {
  if (TiedTo && isTiedTensor())
    return api::registryCallForTiedTensor(Key, Field->getName(), *TiedTo);
  return api::registryCall(Role, Key, Field->getName(),
                           Role == Role::Ignored ? api::Marks()
                                                 : api::marksOf(Field));
}

std::vector<std::string> MarkedClass::statements() const {
  std::vector<std::string> Lines;
  for (const CXXBaseSpecifier *Base : Bases) {
    // Without `typename`, a dependent base such as `Outer<T>::Inner` is no type
    // outside the list of bases.
    const QualType Type = Base->getType();
    const std::string Name =
        Type.getAsString(Class->getASTContext().getPrintingPolicy());
    Lines.push_back(api::registryCallForBase(
        Type->isDependentType() && StringRef(Name).contains(">::")
            ? "typename " + Name
            : Name));
  }
  for (const auto [Index, Member] : llvm::enumerate(Members)) {
    if (Member.Problem != Fault::None || Member.isTiedTensor())
      continue;
    const bool NextTakesTurns =
        Index + 1 < Members.size() && Members[Index + 1].ByTurns;
    if (NextTakesTurns && !Member.ByTurns)
      Lines.push_back(api::TurnsOpening.str());
    Lines.push_back((NextTakesTurns || Member.ByTurns ? "  " : "") +
                    Member.statement());
    if (Member.ByTurns && !NextTakesTurns)
      Lines.push_back(api::TurnsClosing.str());
  }
  for (const MarkedMember &Member : Members)
    if (Member.Problem == Fault::None && Member.TiedTo)
      Lines.push_back(Member.isTiedTensor()
                          ? Member.statement()
                          : api::registryCallForTiedLayer(
                                Member.Field->getName(), *Member.TiedTo));
  return Lines;
}

static bool canBeTied(const MarkedMember &Member) {
  if (Member.Form.Depth > 0 || Member.Form.Optional || Member.Optional ||
      Member.Frozen || Member.TiedTo == "")
    return false;
  if (Member.Form.Holds != Leaf::Module)
    return Member.Role == Role::Parameter || Member.Role == Role::Deduced;
  return api::anyInHierarchy(
      api::classOf(api::pointee(Member.Form.Type)),
      [](const CXXRecordDecl *Class) {
        return Class->hasDefinition() &&
               llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
                 return api::nameOf(Field) == "weight";
               });
      });
}

static Fault faultOf(const MarkedMember &Member, const api::Marks &Marks) {
  const Leaf Holds = Member.Form.Holds;
  if (Marks.Roles.size() > 1)
    return Fault::SeveralRoles;
  if (!isa<FieldDecl>(Member.Field))
    return Fault::Static;
  if (!Member.Form.isSupported())
    return Fault::Unsupported;
  if (Holds == Leaf::Nothing)
    return Fault::HoldsNothing;
  if (Holds == Leaf::Tensor && Member.Role == Role::Module)
    return Fault::UnmarkedTensor;
  if (Holds == Leaf::Module && Member.Role != Role::Module)
    return Fault::NotATensor;
  if (Marks.TiedTo && !canBeTied(Member))
    return Fault::BadTie;
  if (Marks.Frozen &&
      (Member.Role == Role::Buffer || Member.Role == Role::Transient))
    return Fault::FrozenBuffer;
  if (api::isInvalidKey(Member.Key))
    return Fault::InvalidKey;
  if (api::isKeyPattern(Member.Key) &&
      (Member.Form.Depth == 0 ||
       (Member.Form.KeyedByText && !StringRef(Member.Key).contains("{}"))))
    return Fault::BadPattern;
  return Fault::None;
}

static std::optional<MarkedMember> readMember(const ValueDecl *Field) {
  const api::Marks Marks = api::marksOf(Field);
  MarkedMember Member{Field, api::shapeOf(Field->getType())};
  const Leaf Holds = Member.Form.Holds;
  if (!Marks.any() && (Holds == Leaf::Nothing || !isa<FieldDecl>(Field)))
    return std::nullopt;
  StringRef Name = Field->getName();
  if (Marks.Roles.size() == 1 && Marks.Roles.front() == Role::Ignored) {
    if (!isa<FieldDecl>(Field) || Holds == Leaf::Nothing ||
        !Member.Form.isSupported())
      return std::nullopt;
    Member.Role = Role::Ignored;
    Member.Key = Name;
    return Member;
  }
  Name.consume_back("_");
  Member.Key = Marks.Name.value_or(Name);
  Member.Optional = Marks.Optional;
  Member.Frozen = Marks.Frozen;
  Member.TiedTo = Marks.TiedTo;
  Member.ByTurns = Marks.ByTurns;
  if (!Marks.Roles.empty())
    Member.Role = Marks.Roles.front();
  else if (Holds == Leaf::Dependent)
    Member.Role = Role::Deduced;
  else if (Holds == Leaf::Tensor && (Marks.Frozen || Marks.TiedTo))
    Member.Role = Role::Parameter;
  // These are modules, though what they hold is parameters.
  if (Member.Role == Role::Parameter &&
      api::isParameterContainer(api::classOf(api::pointee(Member.Form.Type))))
    Member.Role = Role::Module;
  Member.Problem = faultOf(Member, Marks);
  return Member;
}

static std::vector<MarkedMember> readMembers(const CXXRecordDecl *Class) {
  std::vector<MarkedMember> Members;
  for (const Decl *D : Class->decls())
    if (isa<FieldDecl, VarDecl>(D))
      if (std::optional<MarkedMember> Member = readMember(cast<ValueDecl>(D)))
        Members.push_back(std::move(*Member));
  return Members;
}

static void putInOrder(MarkedClass &Marked) {
  auto Rest = Marked.Members.begin();
  for (const StringRef Name : api::orderOf(Marked.Class)) {
    const auto Listed =
        std::find_if(Rest, Marked.Members.end(), [&](const MarkedMember &Each) {
          return Each.Field->getName() == Name;
        });
    if (Listed == Marked.Members.end())
      Marked.Misordered.push_back(Name);
    else
      std::rotate(Rest++, Listed, Listed + 1);
  }
}

static void checkTurns(MutableArrayRef<MarkedMember> Members) {
  const auto HasTurns = [](const MarkedMember &Each) {
    return Each.isRegistered() && api::isKeyPattern(Each.Key) &&
           Each.Form.Depth == 1 && !api::isMap(Each.Field->getType());
  };
  for (const auto [Index, Member] : llvm::enumerate(Members))
    if (Member.ByTurns && Member.isRegistered() &&
        (Index == 0 || !HasTurns(Member) || !HasTurns(Members[Index - 1])))
      Member.Problem = Fault::BadTurns;
}

std::optional<MarkedClass> readMarks(const CXXRecordDecl *Class) {
  const CXXMethodDecl *Function = api::generatedFunctionOf(Class);
  if (!Function)
    return std::nullopt;
  MarkedClass Result{Class, Function};
  llvm::StringMap<const ValueDecl *> Keys;
  for (const CXXBaseSpecifier &Base : Class->bases()) {
    bool Marked = false;
    api::anyInHierarchy(api::classOf(Base.getType()),
                        [&](const CXXRecordDecl *Each) {
                          if (Each == Class || !api::generatedFunctionOf(Each))
                            return false;
                          Marked = true;
                          for (const MarkedMember &Member : readMembers(Each))
                            if (Member.isRegistered())
                              Keys.try_emplace(Member.Key, Member.Field);
                          return false;
                        });
    if (Marked)
      Result.Bases.push_back(&Base);
  }
  Result.Members = readMembers(Class);
  putInOrder(Result);
  checkTurns(Result.Members);
  for (MarkedMember &Member : Result.Members) {
    if (!Member.isRegistered())
      continue;
    if (const auto [Owner, IsNew] = Keys.try_emplace(Member.Key, Member.Field);
        !IsNew) {
      Member.Problem = Fault::Clash;
      Member.Rival = Owner->second;
    }
  }
  return Result;
}

std::string tokensOf(StringRef Code) {
  const std::string Text = Code.str();
  LangOptions Language;
  Language.LineComment = true;
  Lexer Words({}, Language, Text.data(), Text.data(),
              Text.data() + Text.size());
  std::string Result;
  for (Token Word; Words.LexFromRawLexer(Word), Word.isNot(tok::eof);)
    Result.append(Words.getBufferLocation() - Word.getLength(),
                  Word.getLength());
  return Result;
}

} // namespace clang::nntidy::facts
