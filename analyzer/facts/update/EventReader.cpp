#include "facts/update/EventReader.h"

#include "api/Types.h"
#include "facts/update/Reach.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

/// A callee with a larger flow counts as not visible, and so does every callee
/// once a function has taken in the total. Both keep call trees that fan out
/// from growing without bound.
constexpr size_t MaxCalleeNodes = 1'000;
constexpr size_t MaxSplicedNodes = 100'000;

void EventReader::append(Event New, LoopId In) {
  if (New.Target.Null)
    return;
  New.Loop = In;
  const NodeId Added = Result.add(std::move(New));
  Result.Nodes[std::exchange(Last, Added)].Next.push_back(Added);
}

static Place receiverOf(const PlaceResolver &Places, const api::Call &C) {
  if (C.ImplicitThis)
    return {Place::Start::This, nullptr, {}};
  return C.Receiver ? Places.resolve(C.Receiver) : Place();
}

void EventReader::appendOn(EventKind Kind, const api::Call &C) {
  Event New{Kind, C.Site->getExprLoc(), receiverOf(Places, C)};
  if (C.Receiver)
    New.Type = api::pointee(C.Receiver->IgnoreParenImpCasts()->getType());
  append(std::move(New));
}

void EventReader::appendAnything(SourceLocation Site, Route Through) {
  Event New{EventKind::Unseen, Site};
  New.May = {true, true, true};
  New.Through = Through;
  append(std::move(New));
}

std::optional<int64_t> testedValue(const Expr *E, const ASTContext &Context) {
  E = api::unwrap(E);
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(E))
    return 0;
  if (const auto *Address = dyn_cast<UnaryOperator>(E);
      Address && Address->getOpcode() == UO_AddrOf)
    return 1;
  return api::constantInteger(E, Context);
}

bool EventReader::splice(const Invocation &Call) {
  if (!Call.Definition)
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Call.Definition);
  const bool IsLambda = Method && Method->getParent()->isLambda();
  const Flow *Callee = All.of(Call.Definition, IsLambda ? &Places : nullptr);
  if (Callee && !Callee->hasEvents())
    return true;
  if (!Callee || Callee->Nodes.size() > MaxCalleeNodes ||
      Spliced > MaxSplicedNodes)
    return false;
  Spliced += Callee->Nodes.size();
  All.markSpliced(Call.Definition);
  Result.LendsModule |= Callee->LendsModule;
  Result.LendsOptimizer |= Callee->LendsOptimizer;
  Result.SharesOptimizer |= Callee->SharesOptimizer;
  Result.Jumps |= Callee->Jumps;

  SmallVector<Place, 4> Arguments;
  for (const Expr *Argument : Call.Arguments)
    Arguments.push_back(Places.resolve(Argument));
  const NodeId FirstNode = Result.Nodes.size();
  const LoopId LoopOffset = Result.Loops.size() - 1;
  const auto Outside = [&](LoopId Id) { return Id ? Id + LoopOffset : Loop; };
  for (const Flow::Loop &Inner : llvm::drop_begin(Callee->Loops))
    Result.Loops.push_back({Outside(Inner.Parent), Inner.Site});

  for (Event Node : Callee->Nodes) {
    Node.Loop = Outside(Node.Loop);
    Node.Via = Call.Site;
    for (NodeId &Next : Node.Next)
      Next += FirstNode;
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Node.Target.Root);
    if (Node.Kind == EventKind::Assume && Parameter &&
        Parameter->getDeclContext() == Call.Definition) {
      const unsigned Index = Parameter->getFunctionScopeIndex();
      const std::optional<int64_t> Given =
          Index < Call.Arguments.size()
              ? testedValue(Call.Arguments[Index], Code.context())
              : std::nullopt;
      if (Given && (*Given == Node.Value) != Node.Equal)
        Node.Next.clear();
      if (Given || Index >= Arguments.size() ||
          !isa_and_nonnull<ParmVarDecl>(Arguments[Index].Root) ||
          !isa<DeclRefExpr>(api::unwrap(Call.Arguments[Index])))
        Node.Kind = EventKind::None;
    }
    for (Place &Each :
         llvm::concat<Place>(MutableArrayRef(Node.Target), Node.Related))
      Each = substitute(Each, Call.Definition, Call.Receiver, Arguments);
    if (Node.Target.Null)
      Node.Kind = EventKind::None;
    Result.add(std::move(Node));
  }
  Result.Nodes[Last].Next.push_back(FirstNode + Flow::Entry);
  Last = FirstNode + Flow::Exit;
  return true;
}

void EventReader::readUnseen(const Expr *Operand, SourceLocation Site,
                             bool MayChange) {
  const QualType Type = Operand->IgnoreParenImpCasts()->getType();
  if (const LambdaExpr *Lambda = Places.lambdaIn(Operand)) {
    const Flow *Body = All.of(Lambda->getCallOperator(), &Places);
    if (!Body || Body->hasEvents())
      appendAnything(Site);
    return;
  }
  const Reach Reaches = reachOf(Code, Type);
  const TypeKind Kind = api::kindOf(api::pointee(Type));
  const bool Direct = Reaches.Modules || Reaches.Optimizers ||
                      Places.mayListParameters(Operand);
  const bool Unknown = Reaches.Anything || Reaches.AnythingInside;
  Event New{EventKind::Unseen, Site};
  New.Type = api::pointee(Type);
  New.May = {Reaches.Tensors || Direct || Unknown,
             MayChange && (Direct || Unknown),
             MayChange &&
                 (Reaches.Optimizers || (Unknown && Kind != TypeKind::Module))};
  if (!Direct)
    New.Through = Reaches.Anything ? Route::Callback : Route::HeldCallback;
  if (Kind == TypeKind::Optimizer ||
      (Kind == TypeKind::Module && !New.May.Step))
    New.Target = Places.resolve(Operand);
  Result.LendsModule |= MayChange && Direct;
  if (New.May.Backward)
    append(std::move(New));
}

static bool isOptimizer(const Expr *E) {
  return api::kindOf(api::pointee(E->getType())) == TypeKind::Optimizer;
}

/// Whether \p Type is an optimizer or a module that cannot be cleared through
/// it.
static bool isReadOnly(QualType Type) {
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  return Type.isConstQualified() && (api::kindOf(Type) == TypeKind::Optimizer ||
                                     api::kindOf(Type) == TypeKind::Module);
}

void EventReader::readUnseenCall(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  // A forward pass computes. It neither clears nor differentiates.
  if (api::isForward(C.Callee))
    return;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  if (!C.Callee || Code.isKnownLibrary(C.Callee) ||
      (Method && (C.Virtual || Method->getParent()->isLambda())))
    appendAnything(Site, Method && Method->getParent()->isLambda()
                             ? Route::Direct
                             : Route::Callback);
  if (C.Receiver && Method)
    readUnseen(C.Receiver, Site,
               !Method->isConst() ||
                   api::kindOf(api::pointee(C.Receiver->getType())) !=
                       TypeKind::Module);
  else if (C.ImplicitThis)
    appendAnything(Site);
  for (const Expr *Argument : C.Arguments) {
    readUnseen(Argument, Site, !isReadOnly(Argument->getType()));
    // A function is given a reference to use, and a pointer to keep.
    Result.SharesOptimizer |=
        isOptimizer(Argument) &&
        (C.Receiver || Argument->getType()->isPointerType());
  }
  // It can reach a global without being given it.
  if (C.Callee && Code.isUsers(C.Callee))
    append({EventKind::Unseen, Site});
}

/// The call of `grad()` or `mutable_grad()` whose storage \p E is, if any.
static Operation gradientIn(const PlaceResolver &Places, const Expr *E) {
  for (int Depth = 0; E && Depth < 8; ++Depth) {
    if (const Expr *Value = Places.onlyValueOf(E)) {
      E = Value;
      continue;
    }
    E = api::unwrap(E);
    if (const auto *Copy = dyn_cast<CXXConstructExpr>(E);
        Copy && Copy->getNumArgs() == 1) {
      E = Copy->getArg(0);
      continue;
    }
    const std::optional<api::Call> C = api::asCall(E);
    const Operation How = C ? api::operationOf(*C) : Operation::None;
    if (!C || (How != Operation::Detach && How != Operation::View &&
               How != Operation::InPlace))
      return How;
    E = C->Receiver;
  }
  return Operation::None;
}

void EventReader::readGradientWrite(const api::Call &C) {
  const Expr *Tensor =
      C.Receiver || C.Arguments.empty() ? C.Receiver : C.Arguments.front();
  if (gradientIn(Places, Tensor) != Operation::Gradient)
    return;
  const api::Overwrite How = api::overwriteOf(C);
  Event New{EventKind::Unseen, C.Site->getExprLoc()};
  New.May.Clear =
      How == api::Overwrite::Zeroes || How == api::Overwrite::Replaces;
  New.May.Backward =
      How == api::Overwrite::Adds || How == api::Overwrite::Replaces;
  if (New.May.Clear || New.May.Backward)
    append(std::move(New));
}

void EventReader::readStep(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  if (!C.Arguments.empty() && !C.Arguments.front()->isDefaultArgument() &&
      !Places.resolve(C.Arguments.front()).Null &&
      api::kindOf(C.Arguments.front()->getType()) == TypeKind::Function) {
    const LambdaExpr *Closure = Places.lambdaIn(C.Arguments.front());
    if (!Closure ||
        !splice({Code.definitionOf(Closure->getCallOperator()), Site}))
      appendAnything(Site);
  }
  appendOn(EventKind::Step, C);
  // The user's own optimizer may clear as a part of its step.
  const FunctionDecl *Definition = Code.definitionOf(C.Callee);
  const Flow *Own = Definition ? All.of(Definition) : nullptr;
  if (Own && llvm::any_of(Own->Nodes, [](const Event &Node) {
        return Node.Kind == EventKind::ClearOptimizer ||
               (Node.May.Clear && Node.Through == Route::Direct);
      })) {
    Event Clears{EventKind::Unseen, Site};
    Clears.May.Clear = true;
    append(std::move(Clears));
  }
}

bool EventReader::readOperation(const api::Call &C, Operation How) {
  const SourceLocation Site = C.Site->getExprLoc();
  switch (How) {
  case Operation::Backward:
    append({EventKind::Backward, Site});
    return true;
  case Operation::ClearOptimizer:
    appendOn(EventKind::ClearOptimizer, C);
    return true;
  case Operation::ClearModule:
    appendOn(EventKind::ClearModule, C);
    return true;
  case Operation::StepOptimizer:
    readStep(C);
    return true;
  case Operation::StepScheduler:
    appendOn(EventKind::SchedulerStep, C);
    return true;
  case Operation::AddParameters:
    appendOn(EventKind::AddParameters, C);
    return true;
  case Operation::MutableGradient: {
    Event Writes{EventKind::Unseen, Site};
    Writes.May = {true, true, false};
    append(std::move(Writes));
    return true;
  }
  case Operation::InPlace:
    readGradientWrite(C);
    return true;
  case Operation::Load: {
    // An optimizer that is loaded has stepped before.
    const Expr *Loaded =
        C.Receiver || C.Arguments.empty() ? C.Receiver : C.Arguments.front();
    if (Loaded && api::kindOf(Loaded->getType()) == TypeKind::Optimizer) {
      Event Resumes{EventKind::Unseen, Site, Places.resolve(Loaded)};
      Resumes.Type = Loaded->getType();
      Resumes.May.Step = true;
      append(std::move(Resumes));
    }
    return true;
  }
  default:
    return false;
  }
}

void EventReader::readCallbacks(const api::Call &C, Operation How) {
  const SourceLocation Site = C.Site->getExprLoc();
  for (const Expr *Argument : C.Arguments) {
    const LambdaExpr *Lambda = Places.lambdaIn(Argument);
    const auto *Name = dyn_cast<DeclRefExpr>(api::unwrap(Argument));
    const FunctionDecl *Callback =
        Lambda ? Lambda->getCallOperator()
               : (Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr);
    const bool IsPointer =
        api::kindOf(Argument->getType()) == TypeKind::Function;
    if (!Callback && !IsPointer)
      continue;
    if (Callback && !Code.isUsers(Callback))
      continue;
    // Its parameters get values that are not known here.
    const FunctionDecl *Definition = Code.definitionOf(Callback);
    const Flow *Body =
        Definition ? All.of(Definition, Lambda ? &Places : nullptr) : nullptr;
    if (Body && !Body->hasEvents())
      continue;
    const bool OwnsTargets =
        Body && llvm::any_of(Body->Nodes, [&](const Event &Node) {
          return Node.Kind != EventKind::Assume && Node.Target.Root &&
                 isa<ParmVarDecl>(Node.Target.Root) &&
                 Node.Target.Root->getDeclContext() == Definition;
        });
    if (How != Operation::ForEach || !Body || OwnsTargets) {
      appendAnything(Site);
      continue;
    }
    Result.Loops.push_back({Loop, Site});
    const llvm::SaveAndRestore Inside(Loop, LoopId(Result.Loops.size() - 1));
    append({});
    const NodeId First = Last;
    if (!splice({Definition, Site}))
      appendAnything(Site);
    Event Again{EventKind::NextPass, Site};
    Again.Loop = Loop;
    Again.Next = {First};
    const NodeId Back = Result.add(std::move(Again));
    Result.Nodes[Last].Next.push_back(Back);
  }
}

void EventReader::readCallOperator(const api::Call &C) {
  const QualType Type = C.Receiver->getType();
  const FunctionDecl *Target = C.Callee;
  if (api::isHolder(Type)) {
    Target = api::forwardOf(api::classOf(api::pointee(Type)));
    if (!Code.definitionOf(Target))
      return;
  } else if (!Target || api::kindOf(Type) == TypeKind::Function) {
    const LambdaExpr *Lambda = Places.lambdaIn(C.Receiver);
    Target = Lambda ? Lambda->getCallOperator() : nullptr;
  } else if (Code.isKnownLibrary(Target)) {
    if (api::isBoundCall(Type))
      appendAnything(C.Site->getExprLoc());
    return;
  }
  if (!splice({Code.definitionOf(Target), C.Site->getExprLoc(),
               receiverOf(Places, C), C.Arguments}) &&
      !api::isHolder(Type))
    readUnseenCall(C);
}

/// A function that calls itself with its own objects runs again as a loop does.
void EventReader::readRecursion(const api::Call &C) {
  if (Code.definitionOf(C) != Function ||
      (C.Receiver && !isa<CXXThisExpr>(api::unwrap(C.Receiver))))
    return;
  for (const auto &[Parameter, Argument] :
       llvm::zip(Function->parameters(), C.Arguments))
    if (const Reach Given = reachOf(Code, Parameter->getType());
        (Given.Optimizers || Given.Modules) &&
        Places.resolve(Argument) != Places.placeOf(Parameter))
      return;
  Result.Nodes[Last].Next.push_back(Top);
  Result.Jumps = true;
}

void EventReader::readCall(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  const Operation How = api::operationOf(C);
  if (readOperation(C, How))
    return;
  if ((How == Operation::Make || How == Operation::Emplace) &&
      api::kindOf(api::forwardingOf(C).Type) == TypeKind::Other)
    noteLent(C.Arguments);
  if (C.Receiver && (C.Operator == OO_Equal || How == Operation::Reset ||
                     How == Operation::Emplace)) {
    if (How == Operation::Emplace)
      readCallbacks(C, How);
    if (How == Operation::Emplace || !C.Arguments.empty())
      readDefinition(Places.resolve(C.Receiver),
                     How == Operation::Emplace ? C.Site : C.Arguments.front(),
                     C.Receiver->getType(), Site);
    return;
  }
  if (C.Operator == OO_Call && C.Receiver) {
    readCallOperator(C);
    return;
  }
  if (Code.isKnownLibrary(C.Callee)) {
    readCallbacks(C, How);
  } else if (!C.Callee) {
    // In a template: an operator, or a method of a type that is not yet known.
    if (C.Name == "backward")
      append({EventKind::Backward, Site});
    else if (C.Name != "forward" && C.Operator == OO_None)
      readUnseenCall(C);
  } else if (!splice({Code.definitionOf(C), Site, receiverOf(Places, C),
                      C.Arguments})) {
    readRecursion(C);
    readUnseenCall(C);
  }
}

void EventReader::noteLent(ArrayRef<const Expr *> Arguments) {
  for (const Expr *Argument : Arguments) {
    const Reach Given = reachOf(Code, Argument->getType());
    Result.LendsModule |= Given.Modules;
    Result.LendsOptimizer |= Given.Optimizers;
  }
}

void EventReader::readConstruction(const CXXConstructExpr *Construction) {
  const CXXConstructorDecl *Constructor = Construction->getConstructor();
  const TypeKind Kind = api::kindOf(Construction->getType());
  const SourceLocation Site = Construction->getExprLoc();
  if (Constructor->isCopyOrMoveConstructor() || Kind != TypeKind::Other)
    return;
  noteLent({Construction->getArgs(), Construction->getNumArgs()});
  // A thread runs the function that it is given at some time.
  if (Code.isKnownLibrary(Constructor)) {
    for (const Expr *Argument : Construction->arguments())
      if (Places.lambdaIn(Argument) || Argument->getType()->isFunctionType() ||
          api::kindOf(Argument->getType()) == TypeKind::Function)
        readUnseen(Argument, Site, /*MayChange=*/true);
    return;
  }
  if (isIdle(Constructor))
    return;
  for (const Expr *Argument : Construction->arguments()) {
    readUnseen(Argument, Site, !isReadOnly(Argument->getType()));
    Result.SharesOptimizer |= isOptimizer(Argument);
  }
}

/// Whether a constructor or destructor is certain to leave gradients alone.
bool EventReader::isIdle(const CXXMethodDecl *Method) {
  if (!Method || !Method->isUserProvided() || !Code.isUsers(Method))
    return true;
  const FunctionDecl *Definition = Code.definitionOf(Method);
  const Flow *Body = Definition ? All.of(Definition) : nullptr;
  return Body && llvm::none_of(Body->Nodes, [](const Event &Node) {
           return Node.May.Clear || Node.Kind == EventKind::Backward ||
                  Node.Kind == EventKind::Step ||
                  Node.Kind == EventKind::ClearOptimizer ||
                  Node.Kind == EventKind::ClearModule;
         });
}

void EventReader::readDefinition(const Place &Target, const Expr *Value,
                                 QualType Type, SourceLocation Site) {
  const TypeKind Kind = api::kindOf(api::pointee(Type));
  const Place Source = Value ? Places.resolve(Value) : Place();
  const auto *Default =
      dyn_cast_or_null<CXXConstructExpr>(Value ? api::unwrap(Value) : nullptr);
  const bool IsEmpty =
      !Value || Source.Null ||
      (Default && Default->getNumArgs() == 0 &&
       api::kindOf(Type) == TypeKind::Handle && !api::isHolder(Type));
  if (!Target.isKnown() || Source == Target || IsEmpty)
    return;
  const auto [Built, Arguments] = Places.constructionIn(Value);
  Event New{EventKind::MakeModule, Site, Target};
  New.Type = Built;
  if (Kind == TypeKind::Optimizer) {
    New.Kind = EventKind::MakeOptimizer;
    New.Related = Arguments.empty() ? Places.ownersFromFactory(Value)
                                    : Places.ownersOf(Arguments.front());
  } else if (Kind == TypeKind::Scheduler) {
    New.Kind = EventKind::MakeScheduler;
    if (const auto *Driven = llvm::find_if(Arguments, isOptimizer);
        Driven != Arguments.end())
      New.Related = {Places.resolve(*Driven)};
  } else if (Kind == TypeKind::Module) {
    for (const Expr *Argument : Arguments)
      if (Place Part = Places.resolve(Argument);
          Part.isKnown() && reachOf(Code, Argument->getType()).Modules)
        New.Related.push_back(std::move(Part));
  } else if (Kind == TypeKind::Other && reachOf(Code, Type).Optimizers &&
             !Type->isDependentType()) {
    // An object that brings optimizers of its own.
    New.Kind = EventKind::MakeOptimizer;
    New.Type = QualType();
  } else {
    return;
  }
  append(std::move(New));
}

void EventReader::readInitializer(const CXXCtorInitializer *Initializer) {
  Loop = 0;
  if (const FieldDecl *Field = Initializer->getMember())
    readDefinition({Place::Start::This, nullptr, {{Field}}},
                   Initializer->getInit(), Field->getType(),
                   Initializer->getSourceLocation());
}

void EventReader::read(const Stmt *S, LoopId In) {
  Loop = In;
  if (const std::optional<api::Call> C = api::asCall(S)) {
    readCall(*C);
  } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(S)) {
    readConstruction(Construction);
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    // Its own faults count even if nothing here is seen to call it.
    const FunctionDecl *Definition =
        Code.definitionOf(Lambda->getCallOperator());
    const Flow *Body = Definition ? All.of(Definition, &Places) : nullptr;
    Result.LendsOptimizer |= !Body || Body->hasEvents();
  } else if (const auto *Assignment = dyn_cast<BinaryOperator>(S)) {
    if (Assignment->getOpcode() == BO_Assign &&
        Assignment->getType()->isPointerType())
      readDefinition(Places.resolve(Assignment->getLHS()), Assignment->getRHS(),
                     Assignment->getType(), Assignment->getExprLoc());
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls()) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      if (!Variable || Variable->isImplicit() || Variable->isStaticLocal())
        continue;
      // A guard acts when its scope ends, which is somewhere after this.
      if (const CXXRecordDecl *Class =
              Variable->getType()->getAsCXXRecordDecl();
          Class && Class->hasDefinition() && Variable->getInit() &&
          !isIdle(Class->getDestructor()))
        readUnseen(Variable->getInit(), Variable->getLocation(),
                   /*MayChange=*/true);
      const Place Named = Places.placeOf(Variable);
      if (Named.Root == Variable)
        readDefinition(Named, Variable->getInit(), Variable->getType(),
                       Variable->getLocation());
    }
  }
}

} // namespace clang::nntidy::facts
