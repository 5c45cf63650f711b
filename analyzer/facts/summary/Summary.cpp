// Builds a class and runs it, as a program would.
#include "facts/summary/Summary.h"

#include "facts/engine/Limits.h"
#include "facts/registry/Outline.h"
#include "facts/registry/Program.h"
#include "facts/summary/Arguments.h"
#include "facts/summary/Rows.h"

namespace clang::nntidy::facts {

static bool isCalled(StringRef Class, StringRef Asked) {
  const auto Ends = [&](const std::string &Name) {
    return Class == Name || Class.ends_with("::" + Name);
  };
  return Ends(Asked.str()) || Ends(Asked.str() + "Impl");
}

/// Clang instantiates a member's default only for a constructor that is used.
static bool isUnused(const CXXRecordDecl *Class,
                     const CXXConstructorDecl *Constructor) {
  return Class->isDependentContext() ||
         (!Constructor &&
          llvm::any_of(Class->fields(), [](const FieldDecl *Each) {
            return Each->hasInClassInitializer() &&
                   !Each->getInClassInitializer();
          }));
}

static SmallVector<const CXXConstructorDecl *, 2>
visibleConstructors(const UserCode &Code, const CXXRecordDecl *Class) {
  SmallVector<const CXXConstructorDecl *, 2> Found = constructorsOf(Class);
  llvm::erase_if(Found, [&](const CXXConstructorDecl *Each) {
    return isUnused(Class, Each) || Code.isBroken(Class) ||
           isUnseen(Code, Each);
  });
  // One with no parameters often leaves the model empty.
  llvm::stable_sort(
      Found, [](const CXXConstructorDecl *A, const CXXConstructorDecl *B) {
        return A && !A->param_empty() && (!B || B->param_empty());
      });
  return Found;
}

/// The classes that a constructor of another class builds.
static llvm::DenseSet<const CXXRecordDecl *>
builtByOthers(const UserCode &Code) {
  llvm::DenseSet<const CXXRecordDecl *> Found;
  for (const CXXRecordDecl *Class : Code.modules())
    for (const CXXConstructorDecl *Constructor :
         visibleConstructors(Code, Class)) {
      TensorRun Exact(Code, {}, limits::CountedSteps);
      Exact.Engine.runConstruction(Class, Constructor);
      const Heap &Memory = Exact.State.Memory;
      for (const ObjectId Id : Memory.objects())
        if (const Object &Each = Memory.object(Id);
            Each.Kind == Sort::Module && Each.Origin == Birth::Built &&
            Each.Class)
          api::anyInHierarchy(Each.Class, [&](const CXXRecordDecl *Base) {
            if (Base != Class)
              Found.insert(Base);
            return false;
          });
    }
  return Found;
}

static bool takesTensor(const ParmVarDecl *Parameter) {
  return api::kindOf(api::pointee(Parameter->getType())) ==
         api::TypeKind::Tensor;
}

static Value tensorOf(const ShapeText &Shape,
                      llvm::StringMap<api::Size> &Symbols, TensorRun &Exact) {
  api::Sizes Axes;
  for (const StringRef Axis : Shape)
    if (int64_t Length = 0; !Axis.getAsInteger(10, Length))
      Axes.emplace_back(Length);
    else
      Axes.push_back(
          Symbols
              .try_emplace(Axis, Exact.Integers.sizeOf(
                                     Exact.Engine.terms().symbol(Axis)))
              .first->second);
  return {{Exact.Types.add({{Axes}})}};
}

/// The arguments of the first `forward` that takes all \p Inputs. There are
/// none if the class has no `forward`.
static llvm::Expected<SmallVector<ListItem, 4>>
inputsFor(const CXXRecordDecl *Class, ArrayRef<ShapeText> Inputs,
          TensorRun &Exact) {
  llvm::StringMap<api::Size> Symbols;
  SmallVector<ListItem, 4> Given;
  const SmallVector<const FunctionDecl *, 1> Forwards = forwardsOf(Class);
  const auto *Forward = llvm::find_if(Forwards, [&](const FunctionDecl *Each) {
    return static_cast<size_t>(llvm::count_if(Each->parameters(),
                                              takesTensor)) >= Inputs.size();
  });
  if (api::isSequential(Class) &&
      (Forwards.empty() || !Exact.Code.isUsers(Forwards.front()))) {
    for (const ShapeText &Each : Inputs)
      Given.push_back({tensorOf(Each, Symbols, Exact)});
    return Inputs.empty() ? SmallVector<ListItem, 4>{{{{Exact.Types.add({})}}}}
                          : Given;
  }
  if (Forward == Forwards.end() && Inputs.empty())
    return Given;
  if (Forward == Forwards.end())
    return llvm::createStringError(
        "it has no 'forward' that takes " + Twine(Inputs.size()) +
        (Inputs.size() == 1 ? " tensor" : " tensors"));
  for (const ParmVarDecl *Parameter : (*Forward)->parameters()) {
    const QualType Type = Parameter->getType();
    if (takesTensor(Parameter) && !Inputs.empty())
      Given.push_back({tensorOf(Inputs.consume_front(), Symbols, Exact)});
    else if (Parameter->hasDefaultArg() && Inputs.empty())
      break;
    else
      Given.push_back({{Exact.Engine.materialize(Type, Birth::Argument, nullptr,
                                                 Parameter)},
                       Type});
  }
  return Given;
}

static llvm::Error fill(Summary &Table, const CXXRecordDecl *Class,
                        const CXXConstructorDecl *Constructor,
                        const SummaryRequest &Asked, TensorRun &Exact) {
  llvm::Expected<SmallVector<Value, 4>> Arguments =
      argumentsFor(Constructor, Asked.Arguments, Exact);
  if (!Arguments)
    return Arguments.takeError();
  const ObjectId Model =
      Exact.Engine.runConstruction(Class, Constructor, *Arguments);
  if (!Exact.Engine.isReachable())
    return llvm::createStringError(
        "its constructor throws or exits with these arguments");
  Exact.Models.forgetPlacements();
  llvm::Expected<SmallVector<ListItem, 4>> Inputs =
      inputsFor(Class, Asked.Inputs, Exact);
  if (!Inputs)
    return Inputs.takeError();
  std::vector<Modules::Forward> Trace;
  Exact.Models.trace(Trace);
  ASTContext &Context = Exact.Code.context();
  if (!Inputs->empty())
    Exact.Models.run({{Model}}, *Inputs,
                     {new (Context) OpaqueValueExpr(
                         Class->getLocation(), Context.VoidTy, VK_PRValue)});
  if (!Exact.Engine.isReachable())
    return llvm::createStringError(
        "its 'forward' throws or exits with this input");
  Rows All(Exact, Trace);
  for (const ListItem &Each : *Inputs)
    if (!Exact.State.Memory.only(Sort::Tensor, Each.Held.Objects).empty())
      llvm::append_range(Table.Inputs, All.shapesOf(Each.Held));
  Table.Model = All.of(Model);
  return llvm::Error::success();
}

static void fill(Summary &Table, const UserCode &Code,
                 const CXXRecordDecl *Class, const SummaryRequest &Asked,
                 FaultWords Describe) {
  Table.Refusal = isUnused(Class, nullptr)
                      ? "it is a template that the program never builds"
                  : Code.isBroken(Class)
                      ? "its members do not parse"
                      : "its constructor is in no file that was read";
  bool IsFirst = true;
  for (const CXXConstructorDecl *Constructor :
       visibleConstructors(Code, Class)) {
    TensorRun Exact(Code, {}, limits::Steps);
    std::string Refusal;
    Exact.Engine.enter(nullptr, {}, {}, nullptr, [&] {
      Refusal = llvm::toString(fill(Table, Class, Constructor, Asked, Exact));
    });
    if (std::exchange(IsFirst, false) || Refusal.empty())
      Table.Refusal = Refusal;
    if (!Refusal.empty())
      continue;
    const SourceManager &Sources = Code.context().getSourceManager();
    llvm::DenseSet<SourceLocation> Seen;
    for (const TensorFault &Each : Exact.Reports.Found.Faults)
      if (const SourceLocation At = Sources.getExpansionLoc(Each.At.Site);
          Seen.insert(At).second)
        Table.Faults.push_back(
            {Sources.getFilename(At).str(), Sources.getExpansionLineNumber(At),
             Sources.getExpansionColumnNumber(At), Describe(Each)});
    return;
  }
}

std::vector<Summary> summarize(const UserCode &Code,
                               const SummaryRequest &Asked,
                               FaultWords Describe) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const auto Parts = Asked.Class.empty()
                         ? builtByOthers(Code)
                         : llvm::DenseSet<const CXXRecordDecl *>();
  std::vector<Summary> All;
  for (const CXXRecordDecl *Class : Code.modules()) {
    const SourceLocation Where = Sources.getExpansionLoc(Class->getLocation());
    Summary &Table =
        All.emplace_back(Summary{Sources.getFilename(Where).str(),
                                 Sources.getExpansionLineNumber(Where),
                                 {"", displayName(Code, Class)}});
    Table.IsPart = Parts.contains(Class);
    Table.IsWanted = Asked.Class.empty()
                         ? !Table.IsPart && !Class->isAbstract()
                         : isCalled(Table.Model.Type, Asked.Class);
    if (Table.IsWanted)
      fill(Table, Code, Class, Asked, Describe);
  }
  return All;
}

} // namespace clang::nntidy::facts
