#include "driver/parse/Instantiate.h"

#include "api/Library.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/Sema/Sema.h"

namespace clang::nntidy::driver {
namespace {

struct Request {
  QualType Type;
  SmallVector<const Expr *, 4> Arguments;
  SourceLocation Site;
};

} // namespace

static std::optional<Request> requestIn(const Stmt *S) {
  if (const auto *Holder = dyn_cast<CXXConstructExpr>(S)) {
    if (!api::isHolder(Holder->getType()) ||
        (Holder->getNumArgs() == 1 &&
         api::givesValue(api::pointee(Holder->getType()),
                         Holder->getArg(0)->getType())))
      return std::nullopt;
    return Request{api::pointee(Holder->getType()),
                   llvm::to_vector_of<const Expr *, 4>(Holder->arguments()),
                   S->getBeginLoc()};
  }
  const std::optional<api::Call> C = api::asCall(S);
  if (!C || (api::operationOf(*C) != api::Operation::Make &&
             api::operationOf(*C) != api::Operation::Emplace))
    return std::nullopt;
  const auto [Type, Arguments] = api::forwardingOf(*C);
  return Request{api::isHolder(Type) ? api::pointee(Type) : Type,
                 llvm::to_vector<4>(Arguments), S->getBeginLoc()};
}

static void construct(Sema &Semantics, const Request &Wanted) {
  ASTContext &Context = Semantics.getASTContext();
  if (!Semantics.isCompleteType(Wanted.Site, Wanted.Type))
    return;
  SmallVector<Expr *, 4> Arguments;
  for (const Expr *Argument : Wanted.Arguments)
    Arguments.push_back(new (Context) OpaqueValueExpr(
        Wanted.Site, Argument->getType(), Argument->getValueKind()));
  // Where no constructor fits, the library did something else with the
  // arguments.
  const Sema::SFINAETrap Quiet(Semantics, /*WithAccessChecking=*/true);
  Semantics.BuildCXXTypeConstructExpr(
      Context.getTrivialTypeSourceInfo(Wanted.Type, Wanted.Site), Wanted.Site,
      Arguments, Wanted.Site,
      /*ListInitialization=*/false);
}

void instantiateForwardedConstructors(Sema &Semantics,
                                      ArrayRef<Decl *> UserDeclarations) {
  const api::LibraryFiles Library(Semantics.getSourceManager());
  llvm::DenseSet<const Decl *> Read;
  const auto IsTemplate = [&](QualType Type) {
    const CXXRecordDecl *Class =
        Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
    return Class && !Library.contains(Class->getLocation()) &&
           (isa<ClassTemplateSpecializationDecl>(Class) ||
            Class->getInstantiatedFromMemberClass() ||
            (Class->hasDefinition() &&
             (!Class->hasUserDeclaredConstructor() ||
              Class->hasInheritedConstructor() ||
              llvm::any_of(Class->decls(),
                           llvm::IsaPred<FunctionTemplateDecl>))));
  };
  // Each new constructor may build more templates, and one that builds ever
  // larger instances of itself must stop somewhere.
  for (int Round = 0; Round < 64; ++Round) {
    std::vector<Request> Requests;
    const auto Collect = [&](const Stmt *S) {
      if (std::optional<Request> Wanted = requestIn(S);
          Wanted && IsTemplate(Wanted->Type))
        Requests.push_back(std::move(*Wanted));
    };
    for (Decl *Top : UserDeclarations)
      facts::forEachDeclaration(Top, [&](const Decl *D) {
        if (D->isInvalidDecl() || D->isTemplated())
          return;
        if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
          if (Function->doesThisDeclarationHaveABody() && Read.insert(D).second)
            facts::forEachStatement(Function, Collect);
        } else if (const auto *Global = dyn_cast<VarDecl>(D)) {
          if (Global->isFileVarDecl() && Read.insert(D).second)
            facts::forEachStatement(Global->getInit(), Collect);
        }
      });
    if (Requests.empty())
      return;
    for (const Request &Wanted : Requests)
      if (llvm::none_of(Wanted.Arguments, [](const Expr *Argument) {
            return Argument->isInstantiationDependent() ||
                   Argument->containsErrors();
          }))
        construct(Semantics, Wanted);
    Semantics.DefineUsedVTables();
    Semantics.PerformPendingInstantiations();
  }
}

} // namespace clang::nntidy::driver
