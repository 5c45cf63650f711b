// Faults that show in everything that the code does with a member.
#include "facts/registry/Faults.h"

#include "api/Marks.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

using api::Operation;

namespace {

struct Mentions {
  unsigned All = 0;
  /// Those that need a value, and the first of them outside any constructor.
  unsigned Dereferences = 0;
  SourceLocation Call;
  /// `is_empty()`, or a conversion to `bool`.
  bool Tested = false;
  /// Named outside construction.
  bool Read = false;
};

} // namespace

static llvm::DenseMap<SourceKey, Mentions> findMentions(const Program &All) {
  llvm::DenseSet<SourceKey> Construction;
  for (const Trace &In : All.traces())
    if (In.Self)
      Construction.insert(In.Entered.begin(), In.Entered.end());
  llvm::DenseMap<SourceKey, Mentions> Found;
  for (const FunctionDecl *Function : All.code().functions()) {
    // A constructor may try out a method that computes, to learn a shape.
    const bool Runs =
        !Construction.contains(keyOf(Function)) || api::isForward(Function) ||
        api::kindOf(Function->getReturnType()) == api::TypeKind::Tensor;
    forEachStatement(Function, [&](const Stmt *S) {
      if (isa<MemberExpr, DeclRefExpr, CXXDependentScopeMemberExpr>(S))
        if (const ValueDecl *Name = declarationIn(cast<Expr>(S));
            isa_and_nonnull<FieldDecl>(Name)) {
          ++Found[keyOf(Name)].All;
          Found[keyOf(Name)].Read |= Runs;
        }
      const std::optional<api::Call> C = api::asCall(S);
      const ValueDecl *Holder = C ? declarationIn(C->Receiver) : nullptr;
      if (!Holder || !api::isHolder(Holder->getType()))
        return;
      Mentions &About = Found[keyOf(Holder)];
      About.Tested |= api::testsForEmpty(*C);
      if (api::needsValue(*C)) {
        ++About.Dereferences;
        if (Runs && About.Call.isInvalid())
          About.Call = C->Receiver->getExprLoc();
      }
    });
  }
  for (const CXXRecordDecl *Class : All.code().classes())
    for (const FieldDecl *Field : Class->fields())
      if (All.code().isNamedInHole(Field))
        Found[keyOf(Field)].Tested = Found[keyOf(Field)].Read = true;
  return Found;
}

static bool anyMethod(const CXXRecordDecl *Class, const UserCode &Code,
                      llvm::function_ref<bool(const CXXMethodDecl *)> Test) {
  return api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    return Code.isUsers(Each) && Each->hasDefinition() &&
           llvm::any_of(Each->decls(), [&](const Decl *D) {
             const auto *Method =
                 dyn_cast_or_null<CXXMethodDecl>(D->getAsFunction());
             return Method && Method->isUserProvided() &&
                    !isa<CXXDestructorDecl>(Method) &&
                    !api::isGeneratedFunction(Method) && Test(Method);
           });
  });
}

/// Whether every construction that is visible leaves \p Field empty.
static bool isLeftEmpty(const Program &All, const FieldDecl *Field) {
  const auto *Class = cast<CXXRecordDecl>(Field->getParent());
  if (All.constructionsOf(Class).empty() || All.hasUnseenConstructor(Class) ||
      api::generatedFunctionOf(Class) || Class->isAbstract() ||
      (Field->getAccess() == AS_protected && All.code().isInHeader(Class)) ||
      anyMethod(Class, All.code(), [&](const CXXMethodDecl *Method) {
        return !Method->isConst() && !All.code().definitionOf(Method);
      }))
    return false;
  return llvm::all_of(All.constructionsOf(Class), [&](const Trace *In) {
    const std::optional<CellId> Id = In->memberOfSelf(Field);
    const Ids Held = Id ? In->Memory.load(*Id) : Ids();
    return !Held.empty() && llvm::all_of(Held, [&](ObjectId Each) {
      return (*In)[Each].Origin == Birth::Empty && !(*In)[Each].Escaped;
    });
  });
}

std::vector<EmptyHolder> findEmptyHolders(const Program &All) {
  const llvm::DenseMap<SourceKey, Mentions> Uses = findMentions(All);
  std::vector<EmptyHolder> Found;
  const auto Add = [&](const EmptyHolder &Empty) {
    if (!Uses.lookup(keyOf(Empty.Holder)).Tested &&
        !api::isIgnored(Empty.Holder))
      Found.push_back(Empty);
  };
  for (const Trace &In : All.traces())
    for (const EmptyUse &Use : In.EmptyUses)
      if (!isa<BindingDecl>(Use.Holder) || !In.Root ||
          !All.code().hasHoles(In.Root))
        Add({Use.Holder, Use.Site->getExprLoc(), Use.Registers});
  for (const CXXRecordDecl *Class : All.code().modules())
    for (const FieldDecl *Field : Class->fields())
      if (const Mentions About = Uses.lookup(keyOf(Field));
          About.Call.isValid() && About.All == About.Dereferences &&
          isLeftEmpty(All, Field))
        Add({Field, About.Call, /*IsRegistered=*/false});
  return Found;
}

/// Such a `forward` marks a class that only holds weights for other code.
static bool throwsAtOnce(const FunctionDecl *Definition) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Definition->getBody());
  const auto *First =
      Body ? dyn_cast_or_null<Expr>(Body->body_front()) : nullptr;
  return First && isa<CXXThrowExpr>(First->IgnoreImplicit());
}

std::vector<const Member *>
findUnusedMembers(const Program &All, const RegistrationFacts &Registration) {
  const UserCode &Code = All.code();
  const llvm::DenseMap<SourceKey, Mentions> Uses = findMentions(All);
  States Holds(All);
  // A class that walks its registry uses members without naming them.
  const auto MayUseAny = [&](const CXXMethodDecl *Method) {
    const FunctionDecl *Definition = Code.definitionOf(Method);
    return !Definition ||
           (api::isForward(Method) && throwsAtOnce(Definition)) ||
           (!isa<CXXConstructorDecl>(Method) &&
            anyCall(Definition->getBody(), [](const api::Call &C) {
              const Operation How = api::operationOf(C);
              return (How == Operation::ListChildren ||
                      How == Operation::ListParameters) &&
                     (!C.Receiver || isa<CXXThisExpr>(api::unwrap(C.Receiver)));
            }));
  };
  const auto IsOnlyIn = [&](const Trace &In, ObjectId Id,
                            const FieldDecl *Field) {
    return !In[Id].Escaped && !In.PassedTo.contains(Id) &&
           llvm::none_of(In.Memory.objects(),
                         [&](ObjectId Other) {
                           return Other != In.Self &&
                                  llvm::binary_search(In[Other].Children, Id);
                         }) &&
           llvm::none_of(In[*In.Self].Members, [&](CellId Other) {
             const Ids Held = In.leaves(In.Memory.load(Other));
             return keyOf(In.Memory.cell(Other).Declaration) != keyOf(Field) &&
                    (llvm::binary_search(Held, Id) ||
                     intersect(Held, In[Id].Children) ||
                     llvm::any_of(Held, [&](ObjectId Part) {
                       return llvm::binary_search(In[Part].PartOf, Id);
                     }));
           });
  };
  std::vector<const Member *> Found;
  for (const Member &Each : Registration.Members) {
    const auto *Class = cast<CXXRecordDecl>(Each.Field->getParent());
    if (Each.Registered != Answer::Yes || Uses.lookup(keyOf(Each.Field)).Read ||
        api::isIgnored(Each.Field) || Class->isAbstract() ||
        Code.hasHoles(Class) || !anyMethod(Class, Code, api::isForward) ||
        anyMethod(Class, Code, MayUseAny))
      continue;
    if (llvm::any_of(All.constructionsOf(Class), [&](const Trace *In) {
          const auto Id = In->memberOfSelf(Each.Field);
          return Id &&
                 llvm::any_of(In->leaves(In->Memory.load(*Id)),
                              [&](ObjectId Held) {
                                return api::has(Holds.heldBy(*In, Held),
                                                api::State::Parameters) &&
                                       (*In)[Held].Origin == Birth::Built &&
                                       IsOnlyIn(*In, Held, Each.Field);
                              });
        }))
      Found.push_back(&Each);
  }
  return Found;
}

} // namespace clang::nntidy::facts
