#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

Ids Operands::argumentObjects() const {
  Ids All;
  for (const Value &Argument : Arguments)
    unite(All, Argument.Objects);
  return All;
}

Ids Operands::objects() const {
  return unionOf(argumentObjects(), Receiver.Objects);
}

const Value &Invocation::subject() const {
  return Syntax.Receiver || Syntax.ImplicitThis || Arguments.empty()
             ? Receiver
             : Arguments.front();
}

Domain::Domain(Interpreter &Engine)
    : Engine(Engine), Code(Engine.Code), State(Engine.State),
      Memory(Engine.Memory) {
  Engine.Domains.push_back(this);
}

} // namespace clang::nntidy::facts
