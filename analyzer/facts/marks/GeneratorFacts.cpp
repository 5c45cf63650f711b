#include "facts/marks/GeneratorFacts.h"

#include "api/Runtime.h"
#include "facts/Walk.h"
#include "facts/marks/MarkedClass.h"
#include "facts/registry/Program.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::facts {

using Cause = WrongCall::Cause;

namespace {

/// A call of some class's `register_members()`.
struct Caller {
  const FunctionDecl *Function;
  const CXXRecordDecl *Callee;
  SourceLocation Site;
};

} // namespace

static std::vector<Caller> findCallers(const UserCode &Code) {
  std::vector<Caller> Found;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *S) {
      if (const std::optional<api::Call> C = api::asCall(S);
          C && C->Callee && api::isRegisterMembers(C->Callee))
        Found.push_back({Function, C->calleeClass(), C->Site->getExprLoc()});
    });
  return Found;
}

static std::optional<StaleCode> findStale(const MarkedClass &Marked,
                                          bool IsNeededHere) {
  const ASTContext &Context = Marked.Class->getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  StaleCode Result{StaleCode::Cause::Missing, Marked.Class,
                   Sources.getExpansionLoc(Marked.Function->getLocation())};
  const FunctionDecl *Definition = Marked.Function->getDefinition();
  if (!Definition)
    return IsNeededHere ? std::optional(Result) : std::nullopt;
  if (!Definition->getBody())
    return std::nullopt;
  const std::string Written = tokensOf(Lexer::getSourceText(
      Sources.getExpansionRange(Definition->getBody()->getSourceRange()),
      Sources, Context.getLangOpts()));
  for (const MarkedMember &Member : Marked.Members) {
    if (Member.Problem == MarkedMember::Fault::None &&
        StringRef(Written).contains(tokensOf(Member.statement())))
      continue;
    bool Named = false;
    forEachStatement(Definition, [&](const Stmt *S) {
      const auto *Access = dyn_cast<MemberExpr>(S);
      Named |= Access && Access->getMemberDecl() == Member.Field;
    });
    Result.How = Named ? StaleCode::Cause::Differs : StaleCode::Cause::Omits;
    Result.Field = Member.Field;
    return Result;
  }
  Result.How = StaleCode::Cause::Differs;
  if (Written == tokensOf("{" + llvm::join(Marked.statements(), "") + "}"))
    return std::nullopt;
  return Result;
}

/// Whether the class may be leaving the call to a subclass or to a method.
static bool leavesCallToOthers(const UserCode &Code, const Trace &In,
                               ArrayRef<Caller> Callers) {
  const auto IsOurs = [&](const CXXRecordDecl *Class) {
    return keyOf(Class) == keyOf(In.Class);
  };
  return In.Class->isAbstract() ||
         (In.Root && In.Root->getAccess() == AS_protected) ||
         llvm::any_of(Callers, [&](const Caller &Each) {
           if (!api::anyInHierarchy(Each.Callee, IsOurs))
             return false;
           const auto *Method = dyn_cast<CXXMethodDecl>(Each.Function);
           if (!Method || !IsOurs(Method->getParent()))
             return true;
           return !isa<CXXConstructorDecl>(Method) && !api::isReset(Method) &&
                  Method->getAccess() != AS_private &&
                  !In.Entered.contains(keyOf(Method));
         });
}

/// Whether the call would register nothing, and no `clone()` needs it.
static bool needsNoCall(const Trace &In) {
  return !api::derivesFromCloneable(In.Class) &&
         !api::anyInHierarchy(In.Class, [&](const CXXRecordDecl *Each) {
           const std::optional<MarkedClass> Marked = readMarks(Each);
           return Marked &&
                  llvm::any_of(Marked->Members,
                               std::mem_fn(&MarkedMember::isRegistered)) &&
                  llvm::none_of(In.Generations, [&](const Generation &Call) {
                    return api::isSameOrSubclass(Call.Class, Each);
                  });
         });
}

/// Whether the initializer of \p Field in its class gives it a value.
static bool isGivenValue(const Trace &In, const FieldDecl *Field) {
  const std::optional<CellId> Id = In.memberOfSelf(Field);
  return Id && Field->hasInClassInitializer() &&
         llvm::any_of(In.Memory.load(*Id), [&](ObjectId Held) {
           return In[Held].Origin != Birth::Empty;
         });
}

/// `Net() {}` beside the real constructor. It lets a holder be declared before
/// it gets its value, and the call would throw there, or register nothing.
static bool isPlaceholder(const UserCode &Code, const Trace &In) {
  const auto *Constructor = cast_or_null<CXXConstructorDecl>(In.Root);
  if (!Constructor || !Constructor->param_empty() ||
      constructorsOf(In.Class).size() == 1)
    return false;
  if (const auto *Definition =
          cast_or_null<CXXConstructorDecl>(Code.definitionOf(Constructor));
      Definition && !isEmpty(Definition))
    return false;
  bool LacksValue = false, HasValue = false;
  api::anyInHierarchy(In.Class, [&](const CXXRecordDecl *Class) {
    if (const std::optional<MarkedClass> Marked = readMarks(Class))
      for (const MarkedMember &Member : Marked->Members)
        if (Member.isRegistered() && !Member.isTiedTensor()) {
          const bool Has = isGivenValue(In, cast<FieldDecl>(Member.Field));
          HasValue |= Has;
          LacksValue |= !Has && !Member.Optional && !Member.Form.Optional &&
                        Member.Form.Depth == 0;
        }
    return false;
  });
  return LacksValue || !HasValue;
}

/// A member that lacks its value at \p Call, or gains more after it.
static std::optional<WrongCall>
findLateMember(const Trace &In, const Generation &Call,
               const RegistrationFacts &Registration) {
  WrongCall Result{Cause::TooEarly, In.Class, In.Root, Call.Site->getExprLoc()};
  for (const FieldDecl *Field : Call.Fields) {
    const std::optional<CellId> Id = In.memberOfSelf(Field);
    if (!Id || llvm::any_of(Registration.Rebindings, [&](const Rebinding &R) {
          return R.Field && keyOf(R.Field) == keyOf(Field);
        }))
      continue;
    Result.Field = Field;
    for (const WriteId Each : In.Memory.latest(*Id)) {
      const Assignment &By = In.write(Each);
      if (Each >= Call.FirstLaterWrite && By.Site &&
          llvm::any_of(In.leaves(By.Objects), [&](ObjectId Held) {
            return In[Held].Origin != Birth::Empty &&
                   In[Held].Origin != Birth::Existing &&
                   !In.Registered.contains(Held) && !In[Held].Escaped;
          })) {
        Result.Other = By.Site->getExprLoc();
        return Result;
      }
    }
  }
  Result.Field = Call.Empty;
  return Call.Empty ? std::optional(Result) : std::nullopt;
}

static std::optional<WrongCall>
judgeConstruction(const UserCode &Code, const Trace &In,
                  ArrayRef<Caller> Callers,
                  const RegistrationFacts &Registration) {
  WrongCall Result{Cause::Never, In.Class, In.Root, In.Class->getLocation()};
  bool Undecided = In.SelfReachesUnseenCode;
  for (const Generation &Call : In.Generations) {
    if (Call.RanBefore == Answer::Yes) {
      Result.How = Cause::Twice;
      Result.Site = Call.Site->getExprLoc();
      if (Call.Earlier != Call.Site)
        Result.Other = Call.Earlier->getExprLoc();
      return Result;
    }
    if (keyOf(Call.Class) != keyOf(In.Class))
      continue;
    // Two calls under conditions may cover each other's gaps.
    Undecided |= Call.RanBefore == Answer::Unknown;
    Result.How = Cause::NotOnEveryPath;
    Result.Other = Call.Site->getExprLoc();
    if (std::optional<WrongCall> Late = findLateMember(In, Call, Registration))
      return Late;
  }
  if (In.Generated == Answer::Yes || Undecided ||
      (Result.How == Cause::Never &&
       (leavesCallToOthers(Code, In, Callers) || isPlaceholder(Code, In) ||
        (!In.Root && needsNoCall(In)))))
    return std::nullopt;
  if (const FunctionDecl *Definition = Code.definitionOf(In.Root))
    Result.Site = Definition->getLocation();
  return Result;
}

GeneratorFacts analyseMarks(const Program &All,
                            const RegistrationFacts &Registration) {
  const UserCode &Code = All.code();
  GeneratorFacts Facts;
  if (llvm::none_of(Code.modules(), api::generatedFunctionOf))
    return Facts;
  const std::vector<Caller> Callers = findCallers(Code);
  for (const Caller &Each : Callers)
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Each.Function);
        Method && !api::generatedFunctionOf(Method->getParent()) &&
        api::isSameOrSubclass(Method->getParent(), Each.Callee))
      Facts.Calls.push_back(
          {Cause::Unmarked, Method->getParent(), Method, Each.Site});

  llvm::DenseSet<SourceKey> Seen;
  for (const CXXRecordDecl *Class : Code.modules()) {
    if (!api::generatedFunctionOf(Class) || Code.hasHoles(Class))
      continue;
    for (const Trace *In : All.constructionsOf(Class))
      if (std::optional<WrongCall> Wrong =
              judgeConstruction(Code, *In, Callers, Registration))
        Facts.Calls.push_back(*Wrong);
    const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
    const std::optional<MarkedClass> Marked =
        readMarks(Pattern ? Pattern : Class);
    // The generated header may be included only where the constructor is.
    if (Marked && Seen.insert(keyOf(Class)).second)
      if (std::optional<StaleCode> Stale =
              findStale(*Marked, !All.constructionsOf(Class).empty()))
        Facts.Stale.push_back(*Stale);
  }
  return Facts;
}

} // namespace clang::nntidy::facts
