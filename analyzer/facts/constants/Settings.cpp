// The engine's part where constants travel: in copies of structs, in globals,
// in captures and into the constructors of submodules.
#include "api/Values.h"
#include "facts/Reach.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

/// A struct of settings is really copied. One that holds tensors or modules
/// stands for its copy as well, since that holds the same ones.
Value Interpreter::copyOf(const Value &Source, QualType Type) {
  const CXXRecordDecl *Class = api::classOf(Type);
  if (Source.Objects.empty() || !isFollowed(Code, Class) ||
      api::kindOf(Type) != api::TypeKind::Other)
    return Source;
  if (isExact() && (llvm::any_of(Class->ctors(),
                                 [](const CXXConstructorDecl *Each) {
                                   return Each->isCopyConstructor() &&
                                          Each->isUserProvided();
                                 }) ||
                    Class->isUnion())) {
    blurMembers(Source.Objects);
    return {materialize(Type, Birth::Unknown, nullptr)};
  }
  if (!isExact() &&
      (Source.Objects.size() > 1 || Class->hasUserDeclaredCopyConstructor() ||
       Class->isUnion() || api::canHoldState(Type) ||
       reachOf(Code, Type).Optimizers)) {
    Known.share(Source.Objects);
    return {Source.Objects};
  }
  if (isExact() && !spend())
    return {materialize(Type, Birth::Unknown, nullptr)};
  const ObjectId Copy = Memory.add({Sort::Struct, Birth::Built, Class});
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (isFollowed(Code, Each))
      for (const FieldDecl *Field : Each->fields()) {
        const Value Held = member(Source, Field);
        initializeMember(Copy, Field,
                         Field->getType()->isReferenceType()
                             ? Value{Held.Objects}
                             : copyOf(Held, Field->getType()),
                         nullptr);
      }
    return false;
  });
  return {{Copy}};
}

/// Whether \p Variable counts as unknown, so that a fault in the code that it
/// switches off is still found.
bool Interpreter::isLeftOpen(const VarDecl *Variable) const {
  const Expr *Initializer = Variable->getAnyInitializer();
  if (isExact() || !Initializer || !api::isScalar(Variable->getType()) ||
      Variable->getType()->isPointerType())
    return false;
  bool IsLiteral = true;
  forEachStatement(Initializer, [&](const Stmt *S) {
    IsLiteral &=
        !isa_and_nonnull<VarDecl, FieldDecl>(declarationIn(dyn_cast<Expr>(S)));
  });
  return IsLiteral && Code.changes().isHandSwitch(Variable);
}

/// A global that keeps its first value, if that needs no code to run.
std::optional<Value> Interpreter::fixedValueOf(const VarDecl *Global) {
  const QualType Type = Global->getType();
  const Expr *Initializer = Global->getAnyInitializer();
  if (isExact()) {
    if (const TermId Number = FixedNumbers.lookup(Global))
      return Value{.Term = Number};
    if (!isFixedValue(Global) || !spend() ||
        !Initializing.insert(Global).second)
      return std::nullopt;
    Value Found = initialize(Type, Initializer);
    Initializing.erase(Global);
    Found.Cells.clear();
    Found.Term = Known.convert(Found.Term, Type);
    if (Type->isArithmeticType() && Table[Found.Term].isConstant())
      FixedNumbers[Global] = Found.Term;
    // A cell gives every read of an unknown number the same symbol.
    return Type->isArithmeticType() && !Table[Found.Term].isConstant()
               ? std::nullopt
               : std::optional(Found);
  }
  const bool IsSettings = isFollowed(Code, api::classOf(Type)) &&
                          api::kindOf(Type) == api::TypeKind::Other &&
                          Type.isConstQualified() && !api::canHoldState(Type);
  if (!Initializer || !Global->hasGlobalStorage() ||
      Type.isVolatileQualified() || Type->isReferenceType() ||
      (!api::isScalar(Type) && !IsSettings) ||
      (!Type.isConstQualified() &&
       (Global->isExternallyVisible() || Code.changes().ever(Global))) ||
      anyCall(Initializer, [](const api::Call &) { return true; }) ||
      !Initializing.insert(Global).second)
    return std::nullopt;
  const Value Found = initialize(Type, Initializer);
  Initializing.erase(Global);
  // One such as `!training` follows a switch that is left open.
  return IsSettings || Table[Found.Term].isConstant() ||
                 (Table[Found.Term].isTest() &&
                  Global->isUsableInConstantExpressions(Code.context()))
             ? std::optional(Found)
             : std::nullopt;
}

/// A capture by copy keeps the value that the variable has now.
Value Interpreter::captured(const LambdaExpr *Lambda,
                            const LambdaCapture &Capture,
                            const Value &Outside) {
  const ValueDecl *Name = Capture.getCapturedVar();
  const QualType Type = Name->getType().getNonReferenceType();
  if (Capture.getCaptureKind() != LCK_ByCopy || Type->isPointerType() ||
      (!isExact() && !api::isScalar(Type) &&
       !isFollowed(Code, api::classOf(Type))))
    return Variables.lookup(Name);
  Value Copy{.Cells = {Memory.addCell(Name, std::nullopt,
                                      copyOf(Outside, Type).Objects)}};
  if (!Lambda->isMutable())
    Known.write(Copy, Outside.Term);
  return Copy;
}

Value Interpreter::enterClosure(ObjectId Closure,
                                const FunctionDecl *Definition,
                                ArrayRef<Value> Arguments, const Expr *Site) {
  const auto Exchange = [&] {
    for (auto &[Name, Bound] : Captures[Closure])
      std::swap(Variables[Name], Bound);
  };
  Exchange();
  Value Returned =
      enter(Definition, Memory.object(Closure).Self, Arguments, Site);
  Exchange();
  return Returned;
}

/// A module whose constructor is not followed has members that are unknown.
void Interpreter::constructModule(ObjectId Self,
                                  const CXXConstructorDecl *Constructor,
                                  const Creation &New) {
  const CXXRecordDecl *Class = Memory.object(Self).Class;
  if (!isFollowed(Code, Class))
    return;
  if (!Constructor)
    Constructor = constructorFor(Class, New.Arguments.size(), New.Written);
  const FunctionDecl *Definition = Code.definitionOf(Constructor);
  if (!Options.BuildsModules || Steps >= limits::Steps / 2 ||
      Code.isBroken(Class) || !canEnter(Definition, {Self}) ||
      (Constructor
           ? !Definition && !Constructor->isDefaulted()
           : !New.Arguments.empty() || Class->hasUserDeclaredConstructor())) {
    if (isExact() && New.Site)
      callUnseen({{{{Self}}, New.Arguments, New.Written}, New.Site, nullptr});
    return;
  }
  {
    // A second iteration would only build the same layers again.
    const llvm::SaveAndRestore Once(
        Options.Loops, isExact() ? Options.Loops : RunOptions::AtMostOnce);
    runConstructor(Self, Class, Constructor, New, New.Site);
  }
  Memory.object(Self).IsConstructed = true;
  for (const CellId Member : Memory.object(Self).Members)
    for (const ObjectId Held : Memory.load(Member))
      if (Object &Part = Memory.object(Held);
          Held > Self && Part.PartOf.empty())
        Part.PartOf = {Self};
}

} // namespace clang::nntidy::facts
