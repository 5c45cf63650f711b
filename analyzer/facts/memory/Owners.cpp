#include "facts/memory/Owners.h"

#include "api/Images.h"
#include "api/Layers.h"
#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::Copying;
using api::Operation;
using api::TypeKind;

void Owners::add(ObjectId Id, Life New) {
  Lives[Id] = std::move(New);
  Temporaries.back().push_back(Id);
}

ObjectId Owners::make(Invocation &Call, Life New) {
  const ObjectId Id =
      Memory.add({Sort::Tensor, Birth::Built, nullptr, Call.site()});
  add(Id, std::move(New));
  Call.Result = {{Id}};
  return Id;
}

ObjectId Owners::memoryOf(ObjectId Id) const {
  const auto Found = Lives.find(Id);
  return Found != Lives.end() && Found->second.Base
             ? memoryOf(*Found->second.Base)
             : Id;
}

bool Owners::isStillHeld(ObjectId Id, ArrayRef<CellId> Open) const {
  for (std::optional<ObjectId> Next = Id; !Kept.contains(*Next);) {
    const auto Found = Holds.find(*Next);
    if (Found == Holds.end())
      return false;
    const auto [Holder, Through] = Found->second;
    if (Through && !llvm::is_contained(Memory.load(*Through), *Next))
      return false;
    if (!Holder)
      return Through && llvm::is_contained(Open, *Through);
    Next = Holder;
  }
  return true;
}

/// The holders that last longest come first, so that they are the ones noted.
void Owners::findHolders(ArrayRef<CellId> Open) const {
  Holds.clear();
  const auto Reach = [&](const auto &Roots, std::optional<CellId> Variable) {
    Ids Pending;
    const auto Add = [&](const auto &Objects, Hold By) {
      for (const ObjectId Id : Objects)
        if (Holds.try_emplace(Id, By).second)
          Pending.push_back(Id);
    };
    for (Add(Roots, {std::nullopt, Variable}); !Pending.empty();) {
      const ObjectId Id = Pending.pop_back_val();
      for (const CellId Member : Memory.object(Id).Members)
        Add(Memory.load(Member), {Id, Member});
      Add(Memory.object(Id).Captured, {Id, std::nullopt});
      if (const auto Found = Lives.find(Id); Found != Lives.end())
        Add(Found->second.Keeps, {Id, std::nullopt});
    }
  };
  Reach(Kept, std::nullopt);
  for (const CellId Id : Open)
    Reach(Memory.load(Id), Id);
  for (const Interpreter::Frame *Each : Engine.frames())
    Reach(Each->Self, std::nullopt);
  for (const Ids &Each : Temporaries)
    Reach(Each, std::nullopt);
  Reach(State.Result, std::nullopt);
  Searched += Holds.size();
}

Ids Owners::freed(Ids Among) const {
  llvm::erase_if(Among, [&](ObjectId Id) {
    const auto Found = Lives.find(Id);
    return Found == Lives.end() || !Found->second.IsCounted ||
           Kept.contains(Id) || Memory.object(Id).Escaped;
  });
  if (Among.empty())
    return Among;
  const SmallVector<CellId> Open = Engine.variablesInScope();
  llvm::erase_if(Among, [&](ObjectId Id) { return isStillHeld(Id, Open); });
  if (Among.empty())
    return Among;
  if (Searched > limits::Searched) {
    Code.noteLimit(State.Root,
                   "it holds too many tensors to tell which are freed");
    return {};
  }
  findHolders(Open);
  llvm::erase_if(Among, [&](ObjectId Id) { return Holds.contains(Id); });
  return Among;
}

void Owners::evaluated(const Expr *Site, Value &Found) {
  if (isa<CXXNewExpr>(Site))
    keep(Found.Objects);
  else if (Site->isPRValue())
    Temporaries.back().append(Found.Objects);
}

/// A module's tensors are taken to be parameters.
bool Owners::hasGraph(const Ids &Objects) const {
  return llvm::any_of(Objects, [&](ObjectId Id) {
    const Object &Each = Memory.object(Id);
    const auto Found = Lives.find(Id);
    return (Found != Lives.end() && Found->second.HasGraph) ||
           (Each.Origin == Birth::Existing &&
            !Memory.only(Sort::Module, Each.PartOf).empty());
  });
}

/// Whether \p Forward returns only what it has just computed.
static bool keepsNothing(const UserCode &Code, const FunctionDecl *Forward) {
  bool ReturnsMember = false;
  if (Forward)
    forEachStatement(Forward, [&](const Stmt *S) {
      const auto *Return = dyn_cast<ReturnStmt>(S);
      if (Return && Return->getRetValue())
        forEachStatement(Return, [&](const Stmt *Part) {
          ReturnsMember |=
              isa<MemberExpr>(Part) &&
              api::kindOf(cast<Expr>(Part)->getType()) == TypeKind::Tensor;
        });
    });
  return Forward && !ReturnsMember &&
         !Code.may(Forward, Action::MovesState | Action::HandsOver);
}

/// Each `forward` that borrows has a run of its own.
void Owners::runModule(Invocation &Call) {
  const CXXRecordDecl *Class =
      Call.Syntax.Receiver
          ? api::classOf(api::pointee(Call.Syntax.Receiver->getType()))
          : nullptr;
  const Ids Inputs = Memory.tensorsIn(Call.argumentObjects());
  const bool IsUsers = !Class || Code.isUsers(Class);
  // A layer without parameters may hand its input back.
  const bool IsNew =
      IsUsers ? Class &&
                    keepsNothing(Code, Code.definitionOf(api::forwardOf(Class)))
              : !api::isLayer(Class) ||
                    api::has(api::stateOfLayer(Class), api::State::Parameters);
  if (!IsNew)
    keep(Inputs);
  const bool Records = Gradients.mode() != api::GradMode::Off;
  Call.standIn();
  make(Call, {.IsCounted = IsNew,
              .Keeps = Records ? Inputs : Ids(),
              .HasGraph = Records});
}

void Owners::calling(Invocation &Call) {
  if (Call.How == Operation::RunModule)
    runModule(Call);
}

void Owners::convert(Invocation &Call, ObjectId Subject) {
  Life New{
      .IsCounted = true, .Keeps = {Subject}, .HasGraph = hasGraph({Subject})};
  const Copying Does = Copies[Call.site()];
  if (Does == Copying::Never && Call.How != Operation::View) {
    Call.Result = {{Subject}};
    return;
  }
  if (Does == Copying::Always) {
    if (!New.HasGraph)
      New.Keeps.clear();
  } else if (Call.How == Operation::View) {
    New.Base = Subject;
  } else if (const Life From = (*this)[Subject];
             !From.IsCounted || From.Base || From.Name || From.MayCopy) {
    // Were its subject a temporary too, it would be freed either way.
    New.MayCopy = Call.site();
  }
  make(Call, std::move(New));
}

void Owners::followOperation(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const Ids Inputs = Memory.tensorsIn(Call.objects());
  const Ids Subject = Memory.only(Sort::Tensor, Call.subject().Objects);
  const TypeKind Of = api::kindOf(
      C.subject() ? api::pointee(C.subject()->getType()) : QualType());
  const bool Records = Gradients.mode() != api::GradMode::Off &&
                       hasGraph(Call.objects()) && !api::endsGraph(C);
  if (Call.How == Operation::RequireGradients) {
    for (const ObjectId Id : Call.Result.Objects)
      Lives[Id].HasGraph = true;
  } else if (api::mayCopy(C) && Subject.size() == 1) {
    convert(Call, Subject.front());
  } else if (api::returnsView(Call.How) && Subject.size() == 1) {
    make(Call, {true, Subject.front(), Subject,
                Records && Call.How == Operation::View});
  } else if (api::makesNewMemory(C)) {
    make(Call, {.IsCounted = true,
                .Keeps = Records ? Inputs : Ids(),
                .HasGraph = Records});
  } else if (Call.How == Operation::InPlace && C.Name != "set_data" &&
             C.Name != "set_") {
    if (Records)
      keep(Inputs);
  } else if (C.Receiver && !Subject.empty() && Of != TypeKind::Tensor &&
             !C.Site->getType()->isVoidType() &&
             Memory.tensorsIn(Call.argumentObjects()).empty()) {
    // An `IValue` and its parts hand out the tensors that they hold.
    if (!C.Site->getType()->isArithmeticType())
      Call.Result = {Subject};
  } else if (const Ids Made = Memory.only(Sort::Tensor, Call.Result.Objects);
             !Made.empty()) {
    for (const ObjectId Id : Made)
      if (!llvm::is_contained(Inputs, Id))
        add(Id, {.Keeps = Inputs, .HasGraph = Records});
    if (Call.How == Operation::RegisterParameter ||
        Call.How == Operation::RegisterBuffer || Call.How == Operation::InPlace)
      keep(Inputs);
  } else if (C.Name == "storage" ||
             (Call.How != Operation::Describe && Of != TypeKind::Tensor &&
              C.Operator != OO_LessLess)) {
    keep(Inputs);
  }
}

void Owners::notePositions(ArrayRef<Value> Parts) {
  for (const auto &[Index, Part] : llvm::enumerate(Parts.take_front(64)))
    for (const ObjectId Id : Part.Objects)
      Positions[Id] |= uint64_t{1} << Index;
}

void Owners::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through != Invocation::Library)
    return;
  if (api::isLibTorchs(C))
    followOperation(Call);
  else if (api::makesTuple(C))
    notePositions(Call.Arguments);
  else if (Call.How == Operation::Tie)
    Tied = Call.Arguments;
  // A queue, a promise or a thread.
  else if (Call.How == Operation::None && C.Operator != OO_LessLess)
    keep(Call.argumentObjects());
}

void Owners::constructed(Creation &New) {
  const CXXRecordDecl *Class = api::classOf(New.Type);
  const TypeKind Kind = api::kindOf(New.Type);
  if (Kind == TypeKind::Collection && !New.IsCopy &&
      api::partsOf(New.Type).size() == New.Arguments.size())
    notePositions(New.Arguments);
  // The engine passes what a library's class is given on, but not its methods.
  else if (Class && !Code.isUsers(Class) && !api::inStandardNamespace(Class) &&
           !api::inTorchNamespace(Class) && !api::isImage(New.Type))
    keep(New.objects());
}

void Owners::unseen(const UnseenCode &Unseen) {
  // OpenCV's functions keep no image.
  if (!Unseen.Call || !Unseen.Callee || !api::inOpenCv(Unseen.Callee) ||
      (Unseen.Call->Receiver &&
       api::imageEffectOf(*Unseen.Call) == api::ImageEffect::None &&
       !api::isImage(api::pointee(Unseen.Call->Receiver->getType()))))
    keep(Unseen.objects());
}

bool Owners::isLocal(CellId Id) const {
  const Cell &Each = Memory.cell(Id);
  if (Each.Owner)
    return Memory.object(*Each.Owner).Origin == Birth::Built;
  const auto *Variable = dyn_cast_or_null<VarDecl>(Each.Declaration);
  if (!Variable || !Variable->hasLocalStorage() || Variable->isInitCapture())
    return false;
  // A reference or a pointer with a cell of its own may lead anywhere.
  const QualType Type = Variable->getType();
  return !Type->isPointerType() && (!Type->isLValueReferenceType() ||
                                    Type->getPointeeType().isConstQualified());
}

void Owners::untie(const Store &Change) {
  for (const auto &[Index, Target] : llvm::enumerate(std::exchange(Tied, {}))) {
    Ids Own = Change.Objects;
    llvm::erase_if(Own, [&, Index = Index](ObjectId Id) {
      return Index < 64 &&
             !(Positions.lookup_or(Id, ~uint64_t{0}) >> Index & 1);
    });
    if (!Target.IsElement)
      Engine.store(Target, Own, Change.Site, Heap::Update::Replace);
  }
}

void Owners::stored(const Store &Change) {
  const Value &Target = Change.Target;
  if (!Tied.empty() && Target.Cells.size() > 1)
    return untie(Change);
  if (Target.Cells.empty() ||
      !llvm::all_of(Target.Cells, [&](CellId Id) { return isLocal(Id); }))
    keep(Change.Objects);
  for (const ObjectId Id : Target.Objects)
    if (const auto Found = Lives.find(Id); Found != Lives.end() && Change.Site)
      Found->second.Dropped = Change.Site->getExprLoc();
  for (const ObjectId Id : Change.Objects)
    if (const auto Found = Lives.find(Id);
        Found != Lives.end() && !Found->second.Name && !Target.Cells.empty())
      Found->second.Name = Memory.cell(Target.Cells.front()).Declaration;
}

void Owners::destroyed(const VarDecl *Variable, CellId Id) {
  for (const ObjectId Held : Memory.load(Id))
    if (const auto Found = Lives.find(Held);
        Found != Lives.end() && Found->second.Name == Variable)
      Found->second.Dropped = Variable->getLocation();
}

void Owners::describe(ObjectId Id, raw_ostream &Out) {
  if (!freed({Id}).empty())
    Out << ", freed";
  if (memoryOf(Id) != Id)
    Out << ", on the memory of #" << memoryOf(Id);
}

} // namespace clang::nntidy::facts
