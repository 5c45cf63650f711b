#include "facts/autograd/Forwards.h"

#include "api/Autograd.h"

namespace clang::nntidy::facts {

bool Forwards::isModel(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  return Each.Origin != Birth::Empty &&
         (Each.Kind == Sort::Module || api::isScriptModule(Each.Class));
}

SmallVector<std::pair<const Trace *, ObjectId>, 1>
Forwards::twinsOf(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  return Holds.program().builtInto(Each.Origin == Birth::Existing ? Each.Source
                                                                  : nullptr);
}

api::State Forwards::stateOf(ObjectId Id) const {
  return Holds.ofObject(
      Memory, [&](ObjectId Part) -> const Record & { return Modules[Part]; },
      Id);
}

const FunctionDecl *Forwards::definitionOf(const api::Call &C,
                                           ObjectId Module) const {
  api::Call Direct = C;
  if (!api::isForward(C.Callee))
    Direct.Callee = api::forwardOf(Memory.object(Module).Class);
  Direct.Virtual =
      Direct.Callee && cast<CXXMethodDecl>(Direct.Callee)->isVirtual();
  return Engine.definitionFor(Direct, {Module});
}

void Forwards::addLayer(const CXXRecordDecl *Class, Forward &Into) {
  const FunctionDecl *Declared =
      Class && Code.isUsers(Class) ? api::forwardOf(Class) : nullptr;
  if (const FunctionDecl *Definition = Code.definitionOf(Declared);
      Definition && Summarize(Definition))
    Into.Layers.push_back(Definition);
  else
    Into.IsUnseen |= Declared != nullptr;
}

void Forwards::addLayers(ObjectId Container, Forward &Into) {
  const auto IsLibrarys = [&](const Object &Each) {
    return Each.Class && !Code.isUsers(Each.Class);
  };
  closure({Container}, [&](ObjectId Id, Ids &Next) {
    if (!IsLibrarys(Memory.object(Id))) {
      if (Id != Container)
        addLayer(Memory.object(Id).Class, Into);
      return;
    }
    Next.append(Modules[Id].Children);
    for (const auto &Twin : twinsOf(Id))
      closure({Twin.second}, [&](ObjectId Part, Ids &More) {
        const Item &Each = (*Twin.first)[Part];
        if (IsLibrarys(Each))
          More.append(Each.Children);
        addLayer(Each.Class, Into);
      });
  });
}

void Forwards::calling(Invocation &Call) {
  if (Call.How != api::Operation::RunModule)
    return;
  Forward New{Call.Receiver.Objects};
  llvm::erase_if(New.Modules, [&](ObjectId Id) { return !isModel(Id); });
  if (New.Modules.size() == 1) {
    const ObjectId Only = New.Modules.front();
    New.Class = Memory.object(Only).Class;
    if (New.Class && Code.isUsers(New.Class)) {
      New.Definition = definitionOf(Call.Syntax, Only);
      if (New.Definition && !Summarize(New.Definition))
        New.Definition = nullptr;
      New.IsUnseen = !New.Definition;
    }
    New.IsFunction = New.Class && api::isLayer(New.Class) &&
                     stateOf(Only) == api::State::None;
  }
  for (const ObjectId Module : New.Modules)
    addLayers(Module, New);
  if (New.Definition)
    Engine.forgetChangesBy(New.Definition->getBody());
  for (const FunctionDecl *Layer : New.Layers)
    Engine.forgetChangesBy(Layer->getBody());
  Current = std::move(New);

  const QualType Type = Call.site()->getType();
  Ids Made = api::kindOf(Type) == api::TypeKind::Tensor
                 ? Ids()
                 : Engine.materialize(Type, Birth::Unknown, Call.site());
  if (Made.empty())
    Made = {Memory.add({Sort::Tensor, Birth::Built, nullptr, Call.site()})};
  Call.standIn({Made});
}

} // namespace clang::nntidy::facts
