#include "checks/module/Tying.h"

#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "facts/registry/Program.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy::checks {

using api::Operation;

constexpr StringRef Title = "tie the two with nntidy::tie()";

/// In a program's parse the declaration may have come with another source.
static bool seesTie(const facts::UserCode &Code, SourceLocation Site,
                    const CXXRecordDecl *Model) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const auto IncludesRuntime = [&](SourceLocation In) {
    return llvm::Regex("^[ \t]*#[ \t]*include *[<\"]nntidy/(nntidy|module|tie|"
                       "state_dict|checkpoint|fit)\\.h",
                       llvm::Regex::Newline)
        .match(Sources.getBufferData(
            Sources.getFileID(Sources.getExpansionLoc(In))));
  };
  return api::declaresTie(Code.context()) &&
         (api::anyInHierarchy(Model, api::isRuntimes) ||
          IncludesRuntime(Site) || IncludesRuntime(Model->getLocation()));
}

static bool isParameter(facts::Unit &Facts, const FieldDecl *Field) {
  if (!Facts.code().isUsers(Field))
    return Field->getName() == "weight" && api::isAlwaysDefined(Field);
  return llvm::any_of(Facts.program().traces(), [&](const facts::Trace &In) {
    return llvm::any_of(In.Registrations, [&](const facts::Registration &Call) {
      return Call.How == Operation::RegisterParameter && !Call.IsConditional &&
             Call.Objects.size() == 1 &&
             In.homeOf(Call.Objects.front()) == Field;
    });
  });
}

/// The `this` or the variable from which registered members lead to the
/// parameter \p Weight; null if there is none.
static const Expr *modelOf(facts::Unit &Facts, const Expr *Weight) {
  const Expr *E = facts::withoutCopies(Weight);
  const auto *Tensor = dyn_cast_or_null<FieldDecl>(facts::declarationIn(E));
  if (!Tensor || !isParameter(Facts, Tensor))
    return nullptr;
  for (;; E = api::unwrap(E)) {
    if (const auto C = api::asCall(E); C && C->Operator == OO_Arrow) {
      E = C->Receiver;
      continue;
    }
    const auto *Access = dyn_cast<MemberExpr>(E);
    if (!Access)
      return isa<CXXThisExpr, DeclRefExpr>(E) ? E : nullptr;
    if (Facts.code().isUsers(Access->getMemberDecl()) &&
        llvm::none_of(Facts.registration().Members,
                      [&](const facts::Member &Each) {
                        return Each.Field == Access->getMemberDecl() &&
                               Each.Registered == facts::Answer::Yes;
                      }))
      return nullptr;
    E = Access->getBase();
  }
}

static bool registers(const api::Call &C) {
  return (C.Callee && api::isRegisterMembers(C.Callee)) ||
         llvm::is_contained(
             {Operation::RegisterModule, Operation::RegisterParameter},
             api::operationOf(C));
}

/// The last statement of the function that registers something, if that comes
/// after \p At.
static const Stmt *laterRegistration(const facts::Path &At) {
  const Stmt *Last = nullptr;
  for (const Stmt *S : At.function()->getBody()->children())
    if (facts::anyCall(S, [&](const api::Call &C) {
          return registers(C) &&
                 At.statement()->getEndLoc() < C.Site->getBeginLoc();
        }))
      Last = S;
  return Last;
}

/// Adds the call once both weights are registered. It takes the place of the
/// statement at \p At, unless that \p Registers the \p Tied one in its \p
/// Model.
static Fix tie(facts::Unit &Facts, const facts::Path &At, const Expr *Model,
               const Expr *Tied, const Expr *Source, bool Registers) {
  const facts::UserCode &Code = Facts.code();
  Fix Tie(Code, Title);
  const Expr *Other = modelOf(Facts, Source);
  if (!Model || !Other ||
      facts::declarationIn(Model) != facts::declarationIn(Other) ||
      !api::isModule(api::classOf(api::pointee(Model->getType()))) ||
      !seesTie(Code, At.statement()->getBeginLoc(),
               api::classOf(api::pointee(Model->getType()))))
    return Tie;
  const bool IsOwn = isa<CXXThisExpr>(Model);
  // A constructor may call another method before it registers anything.
  if (IsOwn && !isa<CXXConstructorDecl>(At.function()) &&
      !api::isReset(At.function()))
    return Tie;
  const std::string Call =
      ("nntidy::tie(" + (IsOwn ? "*this" : Tie.textOf(Model)) + ", " +
       Tie.textOf(Tied) + ", " + Tie.textOf(Source) + ")")
          .str();
  const Stmt *Later = IsOwn ? laterRegistration(At) : nullptr;
  if (!Later && Registers)
    return Tie.addAfter(At, {Call + ";"});
  if (!Later)
    return Tie.replace(At.statement()->getSourceRange(), Call);
  if (At.holder() != At.function()->getBody() ||
      Code.bodies().jumpsOut(At.statement(), Later))
    return Tie;
  // What lies between may rely on the tie.
  if (At.statement()->getEndLoc() <
      Code.bodies().lastMention(At.function(), facts::declarationIn(Tied)))
    return Tie;
  if (!Registers)
    Tie.remove(At);
  return Tie.addAfter(At.sibling(Later), {Call + ";"});
}

Fix tieInPlaceOf(facts::Unit &Facts, const facts::Path &At,
                 const api::Call &Assignment) {
  return tie(Facts, At, modelOf(Facts, Assignment.Receiver),
             Assignment.Receiver, Assignment.Arguments.front(),
             /*Registers=*/false);
}

Fix tieAfter(facts::Unit &Facts, const facts::Path &At) {
  const std::optional<api::Call> Registration = At.call();
  const auto *Whole = dyn_cast_or_null<Expr>(At.statement());
  const std::optional<api::Call> Assignment =
      api::asCall(Whole ? api::unwrap(Whole) : nullptr);
  if (!Registration || !Assignment || Assignment->Operator != OO_Equal ||
      api::unwrap(Assignment->Arguments.front()) != Registration->Site)
    return {Facts.code(), Title};
  const auto *Member = dyn_cast<MemberExpr>(api::unwrap(Assignment->Receiver));
  return tie(Facts, At,
             Member && isa<CXXThisExpr>(api::unwrap(Member->getBase()))
                 ? api::unwrap(Member->getBase())
                 : nullptr,
             Assignment->Receiver, Registration->Arguments[1],
             /*Registers=*/true);
}

} // namespace clang::nntidy::checks
