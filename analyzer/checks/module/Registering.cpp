#include "checks/module/Registering.h"

#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Shapes.h"
#include "facts/engine/Limits.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {

using Leaf = api::Shape::Leaf;

namespace {

/// Writes the statements that register one member.
class Writer {
public:
  Writer(const facts::Member &Member, const facts::Completion &Where)
      : Member(Member), Where(Where) {}

  /// False if some part of \p Type cannot be registered.
  bool write(const std::string &Owner, const std::string &Key,
             const std::string &Value, QualType Type, unsigned Depth);

  Fix::Lines Lines;

private:
  void add(unsigned Depth, const std::string &Line) {
    Lines.push_back(std::string(Depth, '\t') + Line);
  }
  void writeLeaf(const std::string &Owner, const std::string &Key,
                 const std::string &Value, QualType Type, unsigned Depth);
  bool writeElements(const std::string &Group, const std::string &Value,
                     QualType Type, unsigned Depth);
  std::string variable(StringRef Role) {
    StringRef Name = Member.Field->getName();
    Name.consume_back("_");
    const unsigned Count = ++Names[Role];
    return (Name + "_" + Role).str() + (Count > 1 ? std::to_string(Count) : "");
  }

  const facts::Member &Member;
  const facts::Completion &Where;
  llvm::StringMap<unsigned> Names;
};

} // namespace

void Writer::writeLeaf(const std::string &Owner, const std::string &Key,
                       const std::string &Value, QualType Type,
                       unsigned Depth) {
  const api::TypeKind Kind = api::kindOf(Type);
  std::string Test = Value;
  std::string Call = Owner + "register_module(" + Key + ", " + Value + ");";
  if (Kind == api::TypeKind::AnyModule) {
    Test = "!" + Value + ".is_empty()";
    Call = Owner + "register_module(" + Key + ", " + Value + ".ptr());";
  } else if (Kind == api::TypeKind::Tensor) {
    const bool Trains =
        api::has(Member.Lost, api::State::Parameters) && !Member.HoldsModules;
    Test = Value + ".defined()";
    Call = Owner + (Trains ? "register_parameter(" : "register_buffer(") + Key +
           ", " + Value;
    // No optimizer takes the result of an operation.
    Call = Trains && Where.IsComputed && !Type.isConstQualified()
               ? Value + " = " + Call + ".detach());"
               : Call + ");";
  }
  if (Where.MayBeEmpty)
    add(Depth++, "if (" + Test + ")");
  add(Depth, Call);
}

bool Writer::writeElements(const std::string &Group, const std::string &Value,
                           QualType Type, unsigned Depth) {
  const std::string Item = variable("item");
  const QualType Element = api::partsOf(Type).front();
  bool Written = false;
  if (api::isMap(Type)) {
    const bool IsStandard = api::inStandardNamespace(api::classOf(Type));
    std::string Key = Item + (IsStandard ? ".first" : ".key()");
    Key = api::shapeOf(Type).KeyedByText
              ? "std::string(" + Key + ")"
              : "std::to_string(static_cast<long long>(" + Key + "))";
    add(Depth, "for (auto &" + Item + " : " + Value + ") {");
    Written =
        write(Group + "->", Key, Item + (IsStandard ? ".second" : ".value()"),
              Element, Depth + 1);
  } else {
    const std::string Index = variable("index");
    add(Depth, "size_t " + Index + " = 0;");
    add(Depth, "for (auto &" + Item + " : " + Value + ") {");
    Written = write(Group + "->", "std::to_string(" + Index + ")", Item,
                    Element, Depth + 1);
    add(Depth + 1, "++" + Index + ";");
  }
  add(Depth, "}");
  return Written;
}

bool Writer::write(const std::string &Owner, const std::string &Key,
                   const std::string &Value, QualType Type, unsigned Depth) {
  const api::Shape Form = api::shapeOf(Type);
  const bool IsContainer = api::kindOf(Type) == api::TypeKind::Collection;
  const CXXRecordDecl *Struct =
      api::kindOf(Type) == api::TypeKind::Other ? api::classOf(Type) : nullptr;
  if (Form.Holds == Leaf::Nothing)
    return true;
  if (Form.Optional && !IsContainer) {
    add(Depth, "if (" + Value + ") {");
    const bool Written = write(Owner, Key, Value + ".value()",
                               api::partsOf(Type).front(), Depth + 1);
    add(Depth, "}");
    return Written;
  }
  if (!IsContainer &&
      (Form.Holds == Leaf::Tensor || Form.Holds == Leaf::Module)) {
    writeLeaf(Owner, Key, Value, Type, Depth);
    return true;
  }
  if (!(IsContainer && Form.Depth > 0 && Form.Holds != Leaf::BadKey) &&
      !(Struct && Form.Holds == Leaf::Opaque &&
        Depth < facts::limits::ContainerDepth))
    return false;

  const std::string Group = variable("group");
  if (Form.Holds == Leaf::Module && Form.Depth == 1 && !Form.Optional &&
      !Where.MayBeEmpty && !api::isMap(Type) &&
      api::kindOf(Form.Type) == api::TypeKind::Handle) {
    const std::string Item = variable("item");
    add(Depth, "auto " + Group + " = " + Owner + "register_module(" + Key +
                   ", torch::nn::ModuleList());");
    add(Depth, "for (auto &" + Item + " : " + Value + ")");
    add(Depth + 1, Group + "->push_back(" + Item + ");");
    return true;
  }
  add(Depth, "auto " + Group + " = " + Owner + "register_module(" + Key +
                 ", std::make_shared<torch::nn::Module>());");
  if (IsContainer)
    return writeElements(Group, Value, Type, Depth);
  return llvm::all_of(Struct->fields(), [&](const FieldDecl *Field) {
    return !api::canHoldState(Field->getType()) ||
           (Field->getAccess() == AS_public &&
            write(Group + "->", api::stringLiteral(Field->getName()),
                  Value + "." + Field->getName().str(), Field->getType(),
                  Depth));
  });
}

/// Whether \p Test is `!member`, `member.is_empty()`, `!member.defined()` or a
/// comparison with null.
static bool testsEmpty(const Expr *Test, const FieldDecl *Member,
                       bool Negated = false) {
  const auto IsMember = [&](const Expr *E) {
    return facts::declarationIn(E) &&
           facts::keyOf(facts::declarationIn(E)) == facts::keyOf(Member);
  };
  Test = api::unwrap(Test);
  if (const auto *Not = dyn_cast<UnaryOperator>(Test))
    return Not->getOpcode() == UO_LNot &&
           testsEmpty(Not->getSubExpr(), Member, !Negated);
  const std::optional<api::Call> C = api::asCall(Test);
  if (!C || !IsMember(C->subject()))
    return false;
  if (C->Operator == OO_EqualEqual)
    return !Negated &&
           api::unwrap(C->Arguments.back())->getType()->isNullPtrType();
  return C->Name == "is_empty"
             ? !Negated
             : Negated && (api::testsForEmpty(*C) || C->Name == "defined");
}

static bool runsOnlyIfEmpty(const facts::Path &Assignment,
                            const FieldDecl *Member) {
  const facts::Path Around = Assignment.outer();
  const auto *If = dyn_cast_or_null<IfStmt>(Around.statement());
  return If && If->getCond() &&
         llvm::is_contained(Assignment.nodes(), If->getThen()) &&
         testsEmpty(If->getCond(), Member);
}

/// As a buffer, such a tensor would still not learn, and no warning would be
/// left to say so.
static bool mayBeMeantToLearn(const facts::Member &Member) {
  const StringRef Name = Member.Field->getName();
  return Member.Lost == api::State::Buffers && !Member.HoldsModules &&
         (Member.IsRandom || Name.contains_insensitive("weight") ||
          Name.contains_insensitive("bias"));
}

/// A later statement may fill a tensor in place, which a parameter refuses.
static bool isLastInBlock(const facts::Path &At) {
  const auto *Block = dyn_cast<CompoundStmt>(At.holder());
  return !Block || Block->body_back() == At.statement();
}

/// Whether \p Type has maps with text for keys, and \p Body does not show that
/// LibTorch takes each key as a name.
static bool mayHaveBadKeys(const FieldDecl *Member, QualType Type,
                           const Stmt *Body) {
  if (!api::isMap(Type) || !api::shapeOf(Type).KeyedByText)
    return llvm::any_of(api::partsOf(Type), [&](QualType Part) {
      return mayHaveBadKeys(Member, Part, nullptr);
    });
  bool Shown = false;
  const bool Bad = facts::anyCall(Body, [&](const api::Call &C) {
    const ValueDecl *Name = facts::declarationIn(C.Receiver);
    if (!Name || facts::keyOf(Name) != facts::keyOf(Member) ||
        C.Arguments.empty())
      return false;
    const std::optional<StringRef> Key =
        api::constantString(C.Arguments.front());
    Shown = true;
    return !Key || Key->empty() || Key->contains('.');
  });
  return Bad || !Shown;
}

/// Adds \p Lines after the last statement that names \p Member, which may still
/// be filling it. Returns false if that is no safe place.
static bool addToConstruction(Fix &Edit, const facts::UserCode &Code,
                              const FieldDecl *Member,
                              const facts::Completion &Where,
                              const Fix::Lines &Lines) {
  const auto *Class = cast<CXXRecordDecl>(Member->getParent());
  const FunctionDecl *In = Code.definitionOf(Where.In);
  const Stmt *Body = In ? In->getBody() : nullptr;
  const CXXRecordDecl *Owner =
      In ? cast<CXXMethodDecl>(In)->getParent() : Class;
  if (mayHaveBadKeys(Member, Member->getType(), Body) ||
      (!Where.After && api::clonesByReset(Class)) ||
      (api::isReset(In) &&
       (!api::clonesByReset(Owner) || facts::isResetAgain(Code, Owner))))
    return false;
  const SourceLocation Filled =
      Where.After ? Where.After->getEndLoc() : SourceLocation();
  const SourceLocation Named =
      In ? Code.bodies().lastMention(In, Member) : SourceLocation();
  if (!Where.After && Named.isInvalid()) {
    Edit.addToConstructor(Class, Where.In, Fix::Start, Lines);
    return true;
  }
  // A loop over `parameters()` would then undo what was loaded or set by hand.
  const bool IsWorkedOn = Filled < Named;
  const ArrayRef<SourceLocation> Uses = Code.bodies().usesOfThis(In);
  if (IsWorkedOn && !Uses.empty() && Filled < Uses.back())
    return false;
  const facts::Path Last =
      facts::Path(Code, IsWorkedOn ? Named : Where.After->getBeginLoc())
          .within(Body);
  if (!Last.statement() ||
      Code.bodies().jumpsOut(Where.From ? Where.From : *Body->child_begin(),
                             Last.statement()))
    return false;
  Edit.addAfter(Last, Lines);
  return true;
}

Fix registerMember(const facts::UserCode &Code, const facts::Member &Member) {
  const FieldDecl *Field = Member.Field;
  const auto *Class = cast<CXXRecordDecl>(Field->getParent());
  const bool IsContainer = Member.Kind == facts::MemberKind::Container;
  Fix Edit(Code, "register '" + Field->getName() + "'");
  StringRef Key = Field->getName();
  Key.consume_back("_");
  // LibTorch's clone() would leave the elements of a container behind.
  if (api::isInvalidKey(Key) || mayBeMeantToLearn(Member) ||
      api::generatedFunctionOf(Class) ||
      (IsContainer && api::clonesByReset(Class)))
    return Edit;

  for (const facts::Completion &Where : Member.Completions) {
    const facts::Path Later(Code, Where.Assignment
                                      ? Where.Assignment->getExprLoc()
                                      : SourceLocation());
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(
        Where.Assignment ? Later.function() : Where.In);
    const CXXRecordDecl *Owner = Method ? Method->getParent() : Class;
    const bool IsTemplate =
        Owner->isDependentContext() || Owner->getTemplateInstantiationPattern();
    const std::string Value =
        (IsTemplate || (Method && Method->hasBody() &&
                        Code.bodies().declares(Method, Field->getName()))
             ? "this->"
             : "") +
        Field->getName().str();
    if (Where.Rival) {
      if (!Where.CanReplaceRival || IsContainer ||
          !api::shapeOf(Field->getType()).isSupported() ||
          api::kindOf(Field->getType()) == api::TypeKind::AnyModule ||
          api::shapeOf(Field->getType()).Optional)
        return Edit.refuse();
      Edit.replace(Where.Rival->getArg(1)->getSourceRange(), Value);
      continue;
    }
    Writer Statements(Member, Where);
    if (!api::isModule(Owner) ||
        (!api::isSameOrSubclass(Owner, Class) &&
         facts::keyOf(Owner) != facts::keyOf(Class)) ||
        (Field->getAccess() == AS_private &&
         facts::keyOf(Owner) != facts::keyOf(Class)) ||
        !Statements.write(IsTemplate ? "this->" : "", api::stringLiteral(Key),
                          Value, Field->getType(), 0))
      return Edit.refuse();
    if (Where.Assignment) {
      // A second call would find the name taken.
      if (!Method || Method->isConst() || IsContainer ||
          Member.Completions.size() > 1 || !runsOnlyIfEmpty(Later, Field) ||
          (Member.Kind == facts::MemberKind::Tensor && !isLastInBlock(Later)))
        return Edit.refuse();
      Edit.addAfter(Later, Statements.Lines);
    } else if (!addToConstruction(Edit, Code, Field, Where, Statements.Lines)) {
      return Edit.refuse();
    }
  }
  return Edit.refuseIfConditional(Field);
}

SourceLocation placeOf(const facts::Member &Member) {
  return Member.Field->isFromASTFile() && Member.Filled.isValid()
             ? Member.Filled
             : Member.Field->getLocation();
}

} // namespace clang::nntidy::checks
