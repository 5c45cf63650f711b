#include "facts/UserCode.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Precision.h"
#include "api/Types.h"
#include "facts/Reach.h"
#include "facts/Walk.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::facts {

SourceKey keyOf(const Decl *D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern())
      D = Pattern;
  } else if (const auto *Class = dyn_cast<CXXRecordDecl>(D)) {
    if (const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern())
      D = Pattern;
  }
  return D->getCanonicalDecl()->getLocation().getRawEncoding();
}

/// \p All without the templates that have an instance among them.
template <typename DeclType>
static std::vector<const DeclType *>
preferInstances(ArrayRef<const DeclType *> All,
                llvm::function_ref<bool(const DeclType *)> Wanted) {
  llvm::DenseSet<SourceKey> Instantiated;
  for (const DeclType *D : All)
    if (!D->isDependentContext())
      Instantiated.insert(keyOf(D));
  std::vector<const DeclType *> Kept;
  for (const DeclType *D : All)
    if ((!D->isDependentContext() || !Instantiated.contains(keyOf(D))) &&
        Wanted(D))
      Kept.push_back(D);
  return Kept;
}

UserCode::UserCode(ASTContext &Context, const Damage &Repairs)
    : Context(Context), Repairs(Repairs), Library(Context.getSourceManager()),
      Texts(Context.getSourceManager(), {}) {
  const auto Collect = [&](Decl *Top) {
    if (isUsers(Top))
      forEachDeclaration(Top, [&](Decl *D) { collect(D); });
  };
  for (Decl *Top : Context.getTraversalScope()) {
    if (const auto *Whole = dyn_cast<TranslationUnitDecl>(Top))
      llvm::for_each(Whole->decls(), Collect);
    else
      Collect(Top);
  }
  // A host may leave the headers out of the scope, and with them the classes
  // whose methods are defined here.
  for (const FunctionDecl *Function : llvm::to_vector(AllFunctions)) {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function))
      api::anyInHierarchy(Method->getParent(), [&](const CXXRecordDecl *Class) {
        if (!AllClasses.contains(Class))
          Collect(const_cast<CXXRecordDecl *>(Class));
        return false;
      });
  }
  Functions = preferInstances<FunctionDecl>(
      AllFunctions.getArrayRef(), [&](const FunctionDecl *F) {
        return definitionOf(F) && !api::isGeneratedFunction(F) &&
               !api::isRegisterMembers(F);
      });
  Modules =
      preferInstances<CXXRecordDecl>(AllClasses.getArrayRef(), api::isModule);
  findCalls();
  for (const auto &[Site, Does] : Repairs.Holes)
    for (const Expr *Operand : cast<CallExpr>(Site)->arguments())
      GivesOptimizerToHole |= !llvm::is_contained(Does.Assigned, Operand) &&
                              reachOf(*this, Operand->getType()).Optimizers;
  Texts = Bodies(Context.getSourceManager(), Functions);
}

void UserCode::noteLimit(const NamedDecl *In, const Twine &Reason) const {
  Limits.try_emplace(
      In->getLocation(),
      ("'" + In->getNameAsString() + "' is analysed only in part: " + Reason)
          .str());
}

bool UserCode::holdsAutocast(QualType Type) const {
  const auto [Entry, IsNew] = AutocastHolders.try_emplace(Type);
  if (IsNew)
    Entry->second = api::holdsAutocast(Type);
  return Entry->second;
}

void UserCode::collect(Decl *D) {
  if (const auto *Variable = dyn_cast<VarDecl>(D);
      Variable && Variable->isFileVarDecl()) {
    HasGlobalGuard |= api::holdsGuard(Variable->getType());
    HasGlobalAutocast |= holdsAutocast(Variable->getType());
  }
  if (!isa<FunctionDecl, CXXRecordDecl>(D) || D->isImplicit() || !isUsers(D))
    return;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(D)) {
    if (Class->isThisDeclarationADefinition())
      AllClasses.insert(Class);
    return;
  }
  const auto *Function = cast<FunctionDecl>(D);
  if (Function->doesThisDeclarationHaveABody())
    AllFunctions.insert(Function);
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!Method)
    return;
  SmallVector<const CXXMethodDecl *, 2> Bases(Method->overridden_methods());
  while (!Bases.empty()) {
    const CXXMethodDecl *Base = Bases.pop_back_val();
    if (Method->isFirstDecl() || !isOverridden(Base))
      Overriders[keyOf(Base)].push_back(Method);
    // A library's overrides, such as `SGD::step`, are not collected.
    if (!isUsers(Base))
      llvm::append_range(Bases, Base->overridden_methods());
  }
}

SmallVector<const CXXMethodDecl *, 2>
UserCode::overridersOf(const FunctionDecl *Method) const {
  llvm::SmallSetVector<const CXXMethodDecl *, 2> Found;
  const auto Add = [&](const FunctionDecl *Base) {
    for (const CXXMethodDecl *Each : Overriders.lookup(keyOf(Base)))
      Found.insert(Each->getCanonicalDecl());
  };
  Add(Method);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Add(Found[Next]);
  return Found.takeVector();
}

static FileID fileOf(const FunctionDecl *Definition) {
  const SourceManager &Sources = Definition->getASTContext().getSourceManager();
  return Sources.getFileID(Sources.getExpansionLoc(Definition->getLocation()));
}

void UserCode::findCalls() {
  for (const FunctionDecl *Function : Functions) {
    const auto Add = [&](const FunctionDecl *Callee) {
      const FunctionDecl *Definition = definitionOf(Callee);
      if (!Definition || keyOf(Callee) == keyOf(Function))
        return;
      Called.insert(keyOf(Callee));
      if (fileOf(Definition) == fileOf(Function))
        CalledInOwnFile.insert(keyOf(Callee));
    };
    forEachStatement(Function, [&](const Stmt *S) {
      if (const std::optional<api::Call> C = api::asCall(S)) {
        Add(C->Callee);
        if (C->Virtual && isUsers(C->Callee))
          llvm::for_each(overridersOf(C->Callee), Add);
      }
    });
  }
  for (const FunctionDecl *Function : Functions)
    if (Function->getIdentifier() && !api::isForward(Function) &&
        Repairs.Names.contains(Function->getName()) &&
        CalledFromHoles.insert(keyOf(Function)).second)
      for (const FunctionDecl *Callee : Does.calledBy(Function->getBody()))
        if (!api::isForward(Callee))
          CalledFromHoles.insert(keyOf(Callee));
}

bool UserCode::isUsers(const Decl *D) const {
  const auto [Answer, IsNew] = IsUsers.try_emplace(D->getLocation());
  if (IsNew)
    Answer->second = !Library.contains(D->getLocation()) && !api::inOpenCv(D) &&
                     !api::inEigen(D);
  return Answer->second;
}

bool UserCode::isKnownLibrary(const FunctionDecl *Function) const {
  if (!Function)
    return false;
  return Function->getBuiltinID() || ((api::inTorchNamespace(Function) ||
                                       api::inStandardNamespace(Function)) &&
                                      !isUsers(Function));
}

const FunctionDecl *UserCode::definitionOf(const FunctionDecl *Function) const {
  if (!Function || !isUsers(Function))
    return nullptr;
  const FunctionDecl *Definition = nullptr;
  if (!Function->hasBody(Definition)) {
    const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
    if (!Pattern || !Pattern->hasBody(Definition))
      return nullptr;
  }
  return Definition->getBody() ? Definition : nullptr;
}

static bool isInSource(const Decl *D) {
  const SourceManager &Sources = D->getASTContext().getSourceManager();
  const StringRef File =
      Sources.getFilename(Sources.getExpansionLoc(D->getLocation()));
  return llvm::sys::path::extension(File).starts_with_insensitive(".c") &&
         !File.ends_with(".cuh");
}

bool UserCode::isInHeader(const CXXRecordDecl *Class) const {
  return Class->isExternallyVisible() && !isInSource(Class);
}

const FunctionDecl *UserCode::definitionOf(const api::Call &C) const {
  if (!C.Virtual)
    return definitionOf(C.Callee);
  const auto *Method = cast<CXXMethodDecl>(C.Callee);
  if (C.Receiver && !C.Receiver->isTypeDependent())
    if (const CXXMethodDecl *Certain =
            Method->getDevirtualizedMethod(C.Receiver, /*IsAppleKext=*/false))
      return definitionOf(Certain);
  if (isOverridden(Method) ||
      (isInHeader(Method->getParent()) && !Method->hasAttr<FinalAttr>() &&
       !Method->getParent()->isEffectivelyFinal()))
    return nullptr;
  return definitionOf(Method);
}

bool UserCode::isBroken(const CXXRecordDecl *Class) const {
  return api::anyInHierarchy(Class, [&](const CXXRecordDecl *Base) {
    return Base->isInvalidDecl() || Repairs.Broken.contains(keyOf(Base));
  });
}

bool UserCode::hasHoles(const CXXRecordDecl *Class) const {
  return isBroken(Class) ||
         api::anyInHierarchy(Class, [&](const CXXRecordDecl *Base) {
           return Repairs.Patched.contains(keyOf(Base));
         });
}

const Hole *UserCode::holeAt(const Stmt *S) const {
  const auto Found = Repairs.Holes.find(S);
  return Found == Repairs.Holes.end() ? nullptr : &Found->second;
}

bool UserCode::isNamedInHole(const FieldDecl *Field) const {
  return Repairs.Members.contains(Field->getLocation()) ||
         Repairs.Names.contains(Field->getName());
}

bool UserCode::mayRegisterInHole(const FieldDecl *Field) const {
  return Repairs.Members.lookup(Field->getLocation()) ||
         Repairs.Names.lookup(Field->getName());
}

bool UserCode::hasCaller(const FunctionDecl *Function) const {
  return Called.contains(keyOf(Function)) || isCalledFromHole(Function);
}

bool UserCode::isBuiltInHole(const CXXRecordDecl *Class) const {
  StringRef Name = Class->getName();
  return Repairs.Names.contains(Name) ||
         (Name.consume_back("Impl") && Repairs.Names.contains(Name));
}

bool UserCode::isEntry(const FunctionDecl *Function) const {
  return Called.contains(keyOf(Function)) &&
         !CalledInOwnFile.contains(keyOf(Function)) && isInSource(Function);
}

const References &UserCode::references() const {
  return Names ? *Names : Names.emplace(Functions);
}

} // namespace clang::nntidy::facts
