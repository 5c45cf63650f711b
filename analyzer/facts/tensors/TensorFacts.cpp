// Which functions and classes get an exact run.
#include "facts/tensors/TensorFacts.h"

#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Limits.h"
#include "facts/registry/Program.h"
#include "facts/syntax/Autocasts.h"
#include "facts/tensors/Probes.h"
#include "facts/tensors/TensorRun.h"
#include "facts/tensors/Writers.h"

namespace clang::nntidy::facts {
namespace {

class Analysis {
public:
  explicit Analysis(const UserCode &Code);

  TensorFacts runAll();

private:
  void run(bool IsCalled, llvm::function_ref<void(TensorRun &)> Start);
  void runClass(const CXXRecordDecl *Class);
  void runFlags(const CXXRecordDecl *Class,
                const CXXConstructorDecl *Constructor,
                const FunctionDecl *Forward);
  void runMethod(TensorRun &Exact, const FunctionDecl *Method,
                 bool KeepsFlags = false);
  bool isWorthRunning(const FunctionDecl *Function) const {
    return !Function->isDependentContext() &&
           Code.may(Function, Action::UsesLibTorch | Action::RunsModule |
                                  Action::MovesState);
  }

  /// A method such as `train()` takes all from its object. No run has reached
  /// it with one that was built.
  bool isDriver(const FunctionDecl *Method) const {
    return Method->param_empty() && Method->getAccess() == AS_public &&
           !OnBuilt.contains(keyOf(Method)) &&
           Code.may(Method, Action::RunsModule);
  }

  const UserCode &Code;
  TensorFacts Facts;
  llvm::DenseSet<SourceKey> Entered, OnBuilt;
  /// The functions that built the object of the present run.
  llvm::DenseSet<SourceKey> Built;
  /// What a caller that is not followed may have set.
  api::Surroundings AfterCallers;
  Writers Changers = findWriters(Code);
  llvm::DenseMap<const CXXRecordDecl *, SmallVector<const FunctionDecl *>>
      Methods;
};

} // namespace

Analysis::Analysis(const UserCode &Code) : Code(Code) {
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (Method && Method->isInstance() &&
        !isa<CXXConstructorDecl, CXXDestructorDecl>(Method))
      Methods[Method->getParent()].push_back(Method);
    forEachStatement(Function, [&](const Stmt *S) {
      if (const std::optional<api::Call> C = api::asCall(S);
          C && Code.isKnownLibrary(C->Callee) && api::setsDefaultDtype(*C))
        AfterCallers.DefaultDtype = api::Dtype::Unknown;
      AfterCallers.MayAutocast |= asksForAutocast(Code, S);
    });
  }
}

/// A tensor of unknown rank is taken to have a batch. What goes wrong then
/// counts only if something goes wrong without one too.
void Analysis::run(bool IsCalled, llvm::function_ref<void(TensorRun &)> Start) {
  api::Surroundings Around = IsCalled ? AfterCallers : api::Surroundings();
  Around.MayAutocast |= Code.hasGlobalAutocast();
  const auto Follow = [&](TensorRun &Exact) -> TensorFacts & {
    Receivers Known(Exact.Engine, OnBuilt);
    Start(Exact);
    Exact.Engine.finish();
    return Exact.Reports.Found;
  };
  TensorRun Batched(Code, Around, limits::CountedSteps);
  TensorFacts &Found = Follow(Batched);
  Entered.insert(Batched.State.Entered.begin(), Batched.State.Entered.end());
  const auto IsOfShape = [](const TensorFault &Each) {
    return api::aspectOf(Each.What) == api::Aspect::Shape;
  };
  if (Batched.Applies.hasPresumed() && llvm::any_of(Found.Faults, IsOfShape)) {
    Around.PresumesBatches = false;
    TensorRun Single(Code, Around, limits::CountedSteps);
    if (llvm::none_of(Follow(Single).Faults, IsOfShape))
      llvm::erase_if(Found.Faults, IsOfShape);
  }
  llvm::append_range(Facts.Faults, Found.Faults);
  llvm::append_range(Facts.Broadcasts, Found.Broadcasts);
  llvm::append_range(Facts.LossInputs, Found.LossInputs);
  llvm::append_range(Facts.StridedReads, Found.StridedReads);
  llvm::append_range(Facts.Images, Found.Images);
  llvm::append_range(Facts.MisreadBlobs, Found.MisreadBlobs);
  llvm::append_range(Facts.UndefinedUses, Found.UndefinedUses);
  llvm::append_range(Facts.Sequences, Found.Sequences);
  Facts.Copies.add(Found.Copies);
}

/// On the object that has just been built, less what other functions may have
/// done to it since.
void Analysis::runMethod(TensorRun &Exact, const FunctionDecl *Method,
                         bool KeepsFlags) {
  const Heap &Memory = Exact.State.Memory;
  const ObjectId Self = Exact.State.Self.value_or(0);
  llvm::DenseSet<SourceKey> Own{keyOf(Method)};
  if (Method->param_empty())
    for (const FunctionDecl *Callee :
         Code.actions().calledBy(Method->getBody()))
      Own.insert(keyOf(Callee));
  for (const ObjectId Id : Exact.Models.partsOf({Self}, /*WithMembers=*/true))
    for (const CellId Member : llvm::to_vector(Memory.object(Id).Members)) {
      const auto *Field = cast<FieldDecl>(Memory.cell(Member).Declaration);
      if (KeepsFlags && Field->getType()->isBooleanType())
        continue;
      const auto Found = Changers.find(keyOf(Field));
      if (Code.isNamedInHole(Field) ||
          (Found != Changers.end() &&
           llvm::any_of(Found->second, [&](SourceKey Writer) {
             return !Own.contains(Writer) && !Built.contains(Writer);
           })))
        Exact.Engine.blur({Member});
    }
  Exact.Engine.runMethod(Method, Self);
}

/// Whether \p Constructor picks an integer by a flag, as in `both ? 2 : 1`.
static bool picksSize(const UserCode &Code, const FunctionDecl *Constructor) {
  std::vector<const FunctionDecl *> All =
      Code.actions().calledBy(Constructor->getBody());
  All.push_back(Constructor);
  bool Found = false;
  for (const FunctionDecl *Function : All)
    forEachStatement(Function, [&](const Stmt *S) {
      const auto *Choice = dyn_cast<ConditionalOperator>(S);
      const ValueDecl *Flag =
          Choice ? declarationIn(Choice->getCond()) : nullptr;
      Found |= Flag && Flag->getType().getNonReferenceType()->isBooleanType() &&
               Choice->getType()->isIntegerType();
    });
  return Found;
}

/// Such a size is not known while the flag is a symbol, so each flag gets a run
/// with each value. Only the shapes that cannot fit count.
void Analysis::runFlags(const CXXRecordDecl *Class,
                        const CXXConstructorDecl *Constructor,
                        const FunctionDecl *Forward) {
  const FunctionDecl *Definition = Code.definitionOf(Constructor);
  if (!Definition || !picksSize(Code, Definition))
    return;
  for (const ParmVarDecl *Flag : Definition->parameters()) {
    if (!Flag->getType().getNonReferenceType()->isBooleanType())
      continue;
    for (const bool IsSet : {true, false}) {
      TensorFacts Certain = std::exchange(Facts, {});
      std::deque<Supposition> Suppositions;
      run(/*IsCalled=*/true, [&](TensorRun &Exact) {
        Suppositions.emplace_back(Exact.Engine, Flag, IsSet);
        Exact.Engine.runConstruction(Class, Constructor);
        Built = Exact.State.Entered;
        runMethod(Exact, Forward, /*KeepsFlags=*/true);
      });
      for (TensorFault &Each : std::exchange(Facts, std::move(Certain)).Faults)
        if (api::aspectOf(Each.What) == api::Aspect::Shape) {
          Each.Flag = Flag;
          Each.IsFlagSet = IsSet;
          Facts.Faults.push_back(std::move(Each));
        }
    }
  }
}

/// Its constructors get symbols, so this finds what is wrong with any sizes.
void Analysis::runClass(const CXXRecordDecl *Class) {
  SmallVector<const FunctionDecl *> Wanted = Methods.lookup(Class);
  llvm::erase_if(Wanted, [&](const FunctionDecl *Method) {
    return !isWorthRunning(Method) ||
           (!api::isForward(Method) && !isDriver(Method) &&
            (Entered.contains(keyOf(Method)) || Code.hasCaller(Method)));
  });
  if (Wanted.empty() || Class->isDependentContext() || Class->isAbstract() ||
      Code.isBroken(Class) || !api::canHoldState(api::typeOf(Class)))
    return;
  const auto Constructors = constructorsOf(Class);
  std::vector<UndefinedUse> Earlier = std::exchange(Facts.UndefinedUses, {});
  llvm::DenseMap<SourceLocation, size_t> Counts;
  for (const CXXConstructorDecl *Constructor : Constructors) {
    // One that is protected builds only a part of a subclass.
    if ((Constructor && Constructor->getAccess() == AS_protected) ||
        isUnseen(Code, Constructor))
      continue;
    run(/*IsCalled=*/true, [&](TensorRun &Exact) {
      Exact.Engine.runConstruction(Class, Constructor);
      Built = Exact.State.Entered;
      Exact.Models.forgetPlacements();
      for (const FunctionDecl *Method : Wanted)
        Exact.Engine.explore([&] { runMethod(Exact, Method); });
    });
    for (const FunctionDecl *Method : Wanted)
      if (api::isForward(Method))
        runFlags(Class, Constructor, Method);
    // One constructor may only make a placeholder, so a member is undefined if
    // all of them leave it so.
    llvm::DenseSet<SourceLocation> Seen;
    for (const UndefinedUse &Each : std::exchange(Facts.UndefinedUses, {}))
      if (Seen.insert(Each.At.Site).second &&
          ++Counts[Each.At.Site] == Constructors.size())
        Earlier.push_back(Each);
  }
  Facts.UndefinedUses = std::move(Earlier);
}

TensorFacts Analysis::runAll() {
  const auto RunFunctions =
      [&](llvm::function_ref<bool(const FunctionDecl *)> IsWanted) {
        // Callers tend to come later in a file.
        for (const FunctionDecl *Function : llvm::reverse(Code.functions()))
          if (!Entered.contains(keyOf(Function)) && IsWanted(Function) &&
              isWorthRunning(Function))
            run(Code.hasCaller(Function) || isa<CXXMethodDecl>(Function),
                [&](TensorRun &Exact) { Exact.Engine.runFunction(Function); });
      };
  RunFunctions([&](const FunctionDecl *Function) {
    return !Code.hasCaller(Function) && !isa<CXXMethodDecl>(Function);
  });
  for (const CXXRecordDecl *Class : Code.classes())
    runClass(Class);
  RunFunctions([](const FunctionDecl *) { return true; });
  return std::move(Facts);
}

TensorFacts analyseTensors(const UserCode &Code) {
  return Analysis(Code).runAll();
}

} // namespace clang::nntidy::facts
