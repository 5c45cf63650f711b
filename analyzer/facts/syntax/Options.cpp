#include "facts/syntax/Options.h"

#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::OptionsAccess;
using Cause = LostOption::Cause;

namespace {

/// What an expression for options, a group or a list of groups leads back to.
struct Origin {
  OptionsAccess From = OptionsAccess::None;
  /// The variable nearest to the expression that holds a copy.
  const VarDecl *Copy = nullptr;
};

struct Setting {
  StringRef Option;
  const Expr *Value;
};

class Finder {
public:
  Finder(const UserCode &Code, const FunctionDecl *Function,
         std::vector<LostOption> &Found)
      : Code(Code), Function(Function), Found(Found) {
    forEachStatement(Function, [&](const Stmt *S) {
      if (const auto *For = dyn_cast<CXXForRangeStmt>(S))
        Ranges[For->getLoopVariable()] = For->getRangeInit();
    });
  }

  /// Returns whether the function sets an option on a real group.
  bool findLostWrites();
  void findReplaced();

private:
  Origin originOf(const Expr *E, unsigned Depth = 0) const;
  bool isOnlyWrittenTo(const VarDecl *Copy) const;
  const Expr *valueOf(const Expr *E) const;
  SmallVector<Setting, 2> settingsIn(const Expr *Options) const;

  const UserCode &Code;
  const FunctionDecl *Function;
  std::vector<LostOption> &Found;
  llvm::DenseMap<const VarDecl *, const Expr *> Ranges;
};

} // namespace

constexpr unsigned MaxDepth = 16;

Origin Finder::originOf(const Expr *E, unsigned Depth) const {
  if (!E || Depth > MaxDepth)
    return {};
  E = api::unwrap(E);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(E))
    return Made->getNumArgs() == 1 ? originOf(Made->getArg(0), Depth + 1)
                                   : Origin();
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return originOf(Unary->getSubExpr(), Depth + 1);
  if (const std::optional<api::Call> C = api::asCall(E)) {
    const OptionsAccess How = api::optionsAccessOf(*C);
    if (How == OptionsAccess::Groups || How == OptionsAccess::Defaults)
      return {How};
    return Code.isKnownLibrary(C->Callee) && C->Site->isGLValue()
               ? originOf(C->Receiver, Depth + 1)
               : Origin();
  }
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(E));
  if (!Variable || !Variable->isLocalVarDecl())
    return {};
  const Expr *Range = Ranges.lookup(Variable);
  Origin Result = originOf(Range ? Range : Variable->getInit(), Depth + 1);
  if (!Variable->getType()->isReferenceType() &&
      !Variable->getType()->isPointerType())
    Result.Copy = Variable;
  return Result;
}

/// Whether nothing hands the copy on, to become a group again for instance.
bool Finder::isOnlyWrittenTo(const VarDecl *Copy) const {
  bool HandedOn = false;
  const auto Names = [&](const Expr *E) { return originOf(E).Copy == Copy; };
  forEachStatement(Function, [&](const Stmt *S) {
    if (const std::optional<api::Call> C = api::asCall(S))
      HandedOn |= llvm::any_of(C->Arguments,
                               [&](const Expr *Argument) {
                                 return api::classOf(api::pointee(
                                            Argument->getType())) &&
                                        Names(Argument);
                               }) ||
                  (C->Name == "clone" && Names(C->Receiver));
    else if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
      HandedOn |= !Made->getConstructor()->isCopyOrMoveConstructor() &&
                  llvm::any_of(Made->arguments(), Names);
    else if (const auto *Return = dyn_cast<ReturnStmt>(S))
      HandedOn |= Names(Return->getRetValue());
  });
  return !HandedOn;
}

bool Finder::findLostWrites() {
  std::vector<LostOption> OnDefaults;
  bool SetsGroup = false, AddsGroup = false;
  llvm::SmallPtrSet<const VarDecl *, 2> Reported;
  forEachStatement(Function, [&](const Stmt *S) {
    const std::optional<api::Call> C = api::asCall(S);
    AddsGroup |= C && api::operationOf(*C) == api::Operation::AddParameters;
    const StringRef Option = C ? api::optionSetBy(*C) : "";
    if (Option.empty())
      return;
    const SourceLocation Site = C->Site->getExprLoc();
    const Origin From = originOf(C->Receiver);
    if (From.From == OptionsAccess::None)
      return;
    if (From.Copy) {
      if (isOnlyWrittenTo(From.Copy) && Reported.insert(From.Copy).second)
        Found.push_back(
            {Cause::OnCopy, Site, Option, From.Copy->getLocation()});
    } else if (From.From == OptionsAccess::Defaults) {
      if (OnDefaults.empty() ||
          Path(Code, OnDefaults.back().Site).statement() !=
              Path(Code, Site).statement())
        OnDefaults.push_back({Cause::OnDefaults, Site, Option});
    } else {
      SetsGroup = true;
    }
  });
  // A group that is added later starts from the defaults.
  if (!SetsGroup && !AddsGroup)
    llvm::append_range(Found, OnDefaults);
  return SetsGroup;
}

const Expr *Finder::valueOf(const Expr *E) const {
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(E));
  return Variable && Variable->isLocalVarDecl() ? Variable->getInit() : nullptr;
}

/// The options that \p Options sets, the latest first. Null values are unknown.
SmallVector<Setting, 2> Finder::settingsIn(const Expr *Options) const {
  SmallVector<Setting, 2> Settings;
  for (unsigned Depth = 0; Options && Depth < MaxDepth; ++Depth) {
    Options = api::unwrap(Options);
    const std::optional<api::Call> C = api::asCall(Options);
    const auto *Made = dyn_cast<CXXConstructExpr>(Options);
    if (C && !api::optionSetBy(*C).empty()) {
      Settings.push_back({api::optionSetBy(*C), C->Arguments.front()});
      Options = C->Receiver;
    } else if (C || Made) {
      const Expr *First =
          Made ? (Made->getNumArgs() ? Made->getArg(0) : nullptr)
               : (C && !C->Arguments.empty() ? C->Arguments.front() : nullptr);
      if (C && api::operationOf(*C) != api::Operation::Make &&
          api::operationOf(*C) != api::Operation::Move)
        break;
      Options = First && !First->isDefaultArgument() ? First : nullptr;
    } else if (Options->getType()->isArithmeticType()) {
      Settings.push_back({"lr", Options});
      break;
    } else {
      const ValueDecl *Name = declarationIn(Options);
      anyCall(Function->getBody(), [&](const api::Call &Later) {
        const std::optional<api::Call> Arrow =
            Later.Receiver ? api::asCall(api::unwrap(Later.Receiver))
                           : std::nullopt;
        if (Name && !api::optionSetBy(Later).empty() &&
            declarationIn(Arrow && Arrow->Operator == OO_Arrow
                              ? Arrow->Receiver
                              : Later.Receiver) == Name)
          Settings.push_back(
              {api::optionSetBy(Later), Later.Arguments.front()});
        return false;
      });
      Options = valueOf(Options);
    }
  }
  return Settings;
}

void Finder::findReplaced() {
  SmallVector<const Expr *, 2> OfGroups, OfOptimizers;
  const auto Read = [&](QualType Type, auto Arguments) {
    const bool IsGroup = api::isParameterGroup(Type);
    if (!IsGroup && api::kindOf(Type) != api::TypeKind::Optimizer)
      return;
    for (const Expr *Argument : Arguments) {
      const Expr *Written = Argument->IgnoreUnlessSpelledInSource();
      if (api::isOptimizerOptions(api::pointee(Written->getType())) &&
          !Argument->isDefaultArgument())
        (IsGroup ? OfGroups : OfOptimizers).push_back(Written);
      else if (!IsGroup && Written->getType()->isArithmeticType())
        OfOptimizers.push_back(Written);
    }
  };
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
      Read(Made->getType(), Made->arguments());
    else if (const std::optional<api::Call> C = api::asCall(S);
             C && (api::operationOf(*C) == api::Operation::Make ||
                   api::operationOf(*C) == api::Operation::Emplace))
      Read(api::forwardingOf(*C).Type, api::forwardingOf(*C).Arguments);
  });
  if (OfOptimizers.size() != 1)
    return;
  const ASTContext &Context = Code.context();
  const SmallVector<Setting, 2> Shared = settingsIn(OfOptimizers.front());
  for (const Expr *Options : OfGroups) {
    const CXXRecordDecl *Class = api::classOf(api::pointee(Options->getType()));
    if (!api::mergesGroupOptions(Class))
      continue;
    llvm::StringSet<> Seen;
    for (const Setting &Own : settingsIn(Options)) {
      const std::optional<double> Default = api::defaultOf(Class, Own.Option);
      const auto *Other = llvm::find_if(Shared, [&](const Setting &Each) {
        return Each.Option == Own.Option;
      });
      if (Seen.insert(Own.Option).second && Default && Other != Shared.end() &&
          api::constantNumber(Own.Value, Context) == Default &&
          api::constantNumber(Other->Value, Context) != Default)
        Found.push_back({Cause::Replaced, Own.Value->getExprLoc(), Own.Option,
                         Other->Value->getExprLoc()});
    }
  }
}

std::vector<LostOption> findLostOptions(const UserCode &Code) {
  std::vector<LostOption> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    // An optimizer's own methods may read its defaults in every step.
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (Method && Method->isInstance() &&
        api::isOptimizer(Method->getThisType()))
      continue;
    if (Finder Reader(Code, Function, Found); !Reader.findLostWrites())
      Reader.findReplaced();
  }
  return Found;
}

} // namespace clang::nntidy::facts
