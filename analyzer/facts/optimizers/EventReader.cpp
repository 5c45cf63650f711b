#include "facts/optimizers/EventReader.h"

#include "api/Runtime.h"
#include "api/Types.h"
#include "facts/engine/Reach.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

void EventReader::append(Event New, LoopId In) {
  if (New.Target.Null)
    return;
  New.Loop = In;
  const NodeId Added = Result.add(std::move(New));
  Result.Nodes[std::exchange(Last, Added)].Next.push_back(Added);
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
    if (api::looksLikeBackward(C))
      append({EventKind::Backward, Site});
    else if (!api::looksLikeForward(C) && C.Operator == OO_None)
      readUnseenCall(C);
  } else if (!splice({Code.definitionOf(C), Site, Places.receiverOf(C),
                      C.Arguments})) {
    readRecursion(C);
    readUnseenCall(C);
  }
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
  } else if (Kind == TypeKind::Scheduler ||
             api::runtimePartOf(api::pointee(Type)) ==
                 api::RuntimePart::Accumulator) {
    New.Kind = EventKind::MakeAttachment;
    if (const auto *Driven =
            llvm::find_if(Arguments,
                          [](const Expr *Argument) {
                            return api::isOptimizer(Argument->getType());
                          });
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
