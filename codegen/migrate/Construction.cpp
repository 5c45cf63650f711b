// The paths through a class's constructors, and the start and end of each.
#include "codegen/migrate/Follower.h"

#include "api/Types.h"
#include "codegen/migrate/Effects.h"
#include "facts/registry/Program.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::migrate {

void Follower::refuse(SourceLocation Site, const Twine &Reason, bool IsUnseen) {
  if (!std::exchange(Stopped, true))
    Failure = {Site, Reason.str(), IsUnseen};
}

Follower::Value Follower::initialValue(const FieldDecl *Field,
                                       const Expr *Initializer) {
  if (!Initializer)
    Initializer = Field->getInClassInitializer();
  if (Initializer)
    return evaluateAs(Field->getType(), Initializer);
  const Value Made = build(Field->getType(), {});
  if (Made.Is == Kind::Object && api::isHolder(Field->getType())) {
    Result.Objects[Made.Number].IsUnusedDefault = true;
    Result.Members[Field].Default = Made.Number;
  }
  return Made;
}

void Follower::construct(const CXXConstructorDecl *Constructor) {
  const auto *Definition =
      cast_or_null<CXXConstructorDecl>(Code.definitionOf(Constructor));
  if (facts::isUnseen(Code, Constructor))
    return refuse(Constructor->getLocation(),
                  "the body of this constructor is in none of the sources",
                  /*IsUnseen=*/true);
  if (Definition && Definition->isDefaulted())
    Definition = nullptr;
  Running.push_back(Definition);
  if (Definition)
    All.Builders.insert(Definition);
  if (Definition && Definition->isDelegatingConstructor()) {
    const CXXConstructorDecl *Target = Definition->getTargetConstructor();
    if (!Target || Running.size() > MaxDepth)
      return refuse(Definition->getLocation(),
                    "the constructor that this one calls is not known");
    if (const FunctionDecl *Body = Code.definitionOf(Target))
      bind(Body,
           constructionOf(api::unwrap((*Definition->init_begin())->getInit()))
               .value_or(written({})));
    construct(Target);
  } else {
    const llvm::SaveAndRestore Initializing(InInitializer, true);
    llvm::DenseMap<const FieldDecl *, const Expr *> Given;
    if (Definition)
      for (const CXXCtorInitializer *Each : Definition->inits())
        if (Each->isWritten() && Each->getMember())
          Given[Each->getMember()] = Each->getInit();
    for (const FieldDecl *Field : Class->fields()) {
      Value *Cell = keep(initialValue(Field, Given.lookup(Field)));
      Names[facts::keyOf(Field)] = Cell;
    }
  }
  finishStep({Definition ? Definition : Constructor,
              Definition ? Definition->getBody() : nullptr});
  if (Definition)
    runBody(Definition);
  Running.pop_back();
}

void Follower::runBody(const FunctionDecl *Definition) {
  if (!isa<CompoundStmt>(Definition->getBody()))
    return refuse(Definition->getLocation(),
                  "this function's body is a try block");
  for (const Stmt *S : Definition->getBody()->children()) {
    if (hasStopped() || run(S) != Flow::Next)
      return;
    if (!InInitializer)
      finishStep({Definition, S});
  }
}

void Follower::finishStep(Step Done) {
  for (const FieldDecl *Field : Class->fields()) {
    const Value *Cell = Names.lookup(facts::keyOf(Field));
    std::optional<std::vector<size_t>> Held;
    if (Cell && Cell->Is == Kind::Object)
      Held.emplace(1, Cell->Number);
    if (Cell && Cell->Is == Kind::List &&
        llvm::all_of(Cell->Items, [](const Value *Item) {
          return Item->Is == Kind::Object;
        })) {
      Held.emplace();
      for (const Value *Item : Cell->Items)
        Held->push_back(Item->Number);
    }
    if (Ending::Member &Known = Result.Members[Field]; Known.Held != Held)
      Known = {std::move(Held), Result.Steps.size(), Known.Default};
  }
  Result.Steps.push_back(Done);
}

void Follower::finish() {
  // A `return` leaves its statement unfinished.
  finishStep({});
  Result.Steps.pop_back();
  std::erase_if(Result.Registry, [&](const Entry &Each) {
    return Result.Objects[Each.Held].Holds == Object::Fill::Empty;
  });
  const auto NoteGraph = [&](size_t Held) {
    if (const Object &Kept = Result.Objects[Held]; Kept.Derived.isValid())
      Result.Observers.push_back({Kept.Derived, Kept.DerivedAt});
  };
  for (const FieldDecl *Field : Class->fields())
    llvm::for_each(Result.Members[Field].Held.value_or(std::vector<size_t>()),
                   NoteGraph);
  All.Endings.push_back(std::move(Result));
}

Refused Follower::follow(const CXXConstructorDecl *Constructor) {
  Result.Constructor = Constructor;
  construct(Constructor);
  if (!hasStopped())
    finish();
  return Failure;
}

SmallVector<const CXXConstructorDecl *, 2>
constructorsToFollow(const facts::UserCode &Code, const CXXRecordDecl *Class) {
  SmallVector<const CXXConstructorDecl *, 2> Found;
  for (const Decl *Member : Class->decls())
    if (const auto *Each =
            dyn_cast_or_null<CXXConstructorDecl>(Member->getAsFunction());
        Each && !Each->isImplicit() && !Each->isDeleted() &&
        !(Each->isCopyOrMoveConstructor() &&
          (Code.definitionOf(Each) ? Code.definitionOf(Each) : Each)
              ->isDefaulted()))
      Found.push_back(Each);
  if (Found.empty())
    Found.push_back(nullptr);
  return Found;
}

Refused followConstruction(const facts::UserCode &Code,
                           const CXXRecordDecl *Class, Construction &Into) {
  size_t Paths = 0;
  for (const CXXConstructorDecl *Each : constructorsToFollow(Code, Class))
    for (std::vector<bool> Choices;;) {
      if (Refused Why = Follower(Code, Class, Choices, Into).follow(Each))
        return Why;
      while (!Choices.empty() && !Choices.back())
        Choices.pop_back();
      if (Choices.empty())
        break;
      Choices.back() = false;
      if (++Paths == Follower::MaxPaths)
        return Refusal{Class->getLocation(),
                       "its construction has more than " +
                           std::to_string(Follower::MaxPaths) + " paths"};
    }
  return std::nullopt;
}

} // namespace clang::nntidy::migrate
