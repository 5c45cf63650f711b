#include "driver/repair/Bodies.h"

#include "driver/repair/LoopLabels.h"
#include "facts/Syntax.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::driver {
namespace {

class Mender {
public:
  Mender(ASTContext &Context, const Errors &Failed, HoleMaker &Holes)
      : Context(Context), Failed(Failed), Holes(Holes) {}

  void mendFunction(FunctionDecl *Function);

private:
  SourceRange spanOf(const Stmt *S) const {
    return Failed.spanOf(S->getSourceRange());
  }
  Expr *holeFor(SourceRange Span, const Stmt *Parsed, QualType Type) {
    return Holes.make({Span, Failed.wordsOf(Span), Parsed}, Type);
  }
  Expr *holeFor(const Stmt *S, QualType Type) {
    const SourceRange Span = spanOf(S);
    return holeFor(Span.isValid() ? Span : Inside, S, Type);
  }

  bool isBroken(Stmt *S);
  void mendLambda(LambdaExpr *Lambda);
  Stmt *mendInitializers(CXXConstructorDecl *Constructor);
  Stmt *mend(Stmt *S);
  Stmt *mendBlock(CompoundStmt *Block, Stmt *First = nullptr);
  void fillGap(SourceRange Gap, SmallVectorImpl<Stmt *> &Into);
  Stmt *mendDeclarations(DeclStmt *Declared);
  Stmt *mendRangeLoop(CXXForRangeStmt *Loop);
  Stmt *mendControl(Stmt *S);
  bool losesPart(const Stmt *S) const;

  ASTContext &Context;
  const Errors &Failed;
  HoleMaker &Holes;
  /// The span of the block, for a statement that has none.
  SourceRange Inside;
  FunctionDecl *Current = nullptr;
  unsigned Nesting = 0;
};

} // namespace

void Mender::mendLambda(LambdaExpr *Lambda) {
  const size_t Scope = Holes.Locals.size();
  for (const LambdaCapture &Capture : Lambda->captures())
    if (Lambda->isInitCapture(&Capture))
      Holes.declare(Capture.getCapturedVar());
  SmallVector<FunctionDecl *> Bodies{Lambda->getCallOperator()};
  if (const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
    llvm::append_range(Bodies, Generic->specializations());
  for (FunctionDecl *Each : Bodies) {
    llvm::append_range(Holes.Locals, Each->parameters());
    mendFunction(Each);
  }
  Holes.Locals.resize(Scope);
  if (Stmt *Body = Bodies.front()->getBody())
    *std::next(Lambda->children().begin(), Lambda->capture_size()) = Body;
}

/// Also mends the lambdas in \p S, whose errors are their own.
bool Mender::isBroken(Stmt *S) {
  size_t Own = Failed.countIn(spanOf(S));
  bool Found = false;
  for (SmallVector<Stmt *, 32> Pending{S}; !Pending.empty();) {
    Stmt *Next = Pending.pop_back_val();
    if (auto *Lambda = dyn_cast_or_null<LambdaExpr>(Next)) {
      const Stmt *Body = Lambda->getCallOperator()->getBody();
      Found |= !Body || Lambda->getCallOperator()->isInvalidDecl();
      if (Body && Body->getBeginLoc().isFileID())
        Own -= std::min(Own, Failed.countIn(spanOf(Body)));
      mendLambda(Lambda);
      llvm::append_range(Pending, Lambda->capture_inits());
    } else if (Next) {
      const ValueDecl *Name = nullptr;
      if (const auto *Use = dyn_cast<DeclRefExpr>(Next))
        Name = Use->getDecl();
      else if (const auto *Access = dyn_cast<MemberExpr>(Next))
        Name = Access->getMemberDecl();
      Found |= isa<RecoveryExpr>(Next) || (Name && Holes.isUnknown(Name));
      llvm::append_range(Pending, Next->children());
    }
  }
  return Found || Own > 0;
}

/// A variable whose type is known stays, with a hole for its value.
Stmt *Mender::mendDeclarations(DeclStmt *Declared) {
  SmallVector<VarDecl *, 1> Variables;
  for (Decl *Each : Declared->decls())
    if (auto *Variable = dyn_cast<VarDecl>(Each))
      Variables.push_back(Variable);
  const bool LacksType = llvm::any_of(
      Variables, [&](const VarDecl *Each) { return Holes.isUnknown(Each); });
  // Clang drops a call whose type is unknown here, and reports no error.
  const bool LacksValue = llvm::any_of(Variables, [&](const VarDecl *Each) {
    if (Each->hasInit() || !Each->getEndLoc().isFileID())
      return false;
    const auto Rest =
        Failed.wordsOf({Each->getEndLoc(), spanOf(Declared).getEnd()});
    return Rest.size() > 1 &&
           (Rest[1].is(tok::equal) || Rest[1].is(tok::l_brace));
  });
  if (Variables.empty() || !(isBroken(Declared) || LacksType || LacksValue)) {
    for (VarDecl *Each : Variables)
      Holes.declare(Each);
    return Declared;
  }
  const VarDecl *Only = Variables.size() == 1 ? Variables.front() : nullptr;
  if (!LacksType && Only && !isa<DecompositionDecl>(Only) &&
      !Only->getType()->getContainedAutoType()) {
    Variables.front()->setInit(holeFor(Declared, Only->getType()));
    Holes.declareFromHole(Variables.front());
    return Declared;
  }
  Expr *Whole = holeFor(Declared, Context.VoidTy);
  for (VarDecl *Each : Variables)
    Holes.declareUnknown(Each);
  return Whole;
}

/// A loop that Clang dropped gets its body back. All that was lost before that
/// body becomes the loop's test.
void Mender::fillGap(SourceRange Gap, SmallVectorImpl<Stmt *> &Into) {
  SmallVector<Decl *> Declared;
  llvm::copy_if(
      Current->decls(), std::back_inserter(Declared),
      [&](const Decl *D) { return Gap.fullyContains(D->getLocation()); });
  for (const Decl *Each : Declared) {
    const auto *Label = dyn_cast<LabelDecl>(Each);
    Stmt *Body = Label && LoopLabels::isOurs(Label) && Label->getStmt()
                     ? Label->getStmt()->getSubStmt()
                     : nullptr;
    if (!Body || spanOf(Body).isInvalid() || !Gap.fullyContains(spanOf(Body)))
      continue;
    const SourceRange Head{Gap.getBegin(), Label->getLocation()};
    Expr *Test = holeFor(Head, nullptr, Context.BoolTy);
    const size_t Scope = Holes.Locals.size();
    for (Decl *Variable : Declared)
      if (isa<VarDecl, BindingDecl>(Variable) &&
          Head.fullyContains(Variable->getLocation()))
        Holes.declareUnknown(cast<ValueDecl>(Variable));
    Gap.setBegin(spanOf(Body).getEnd());
    Into.push_back(WhileStmt::Create(Context, nullptr, Test, mend(Body),
                                     Label->getLocation(), Label->getLocation(),
                                     Label->getLocation()));
    Holes.Locals.resize(Scope);
  }
  if (Failed.losesCode(Gap))
    Into.push_back(holeFor(Gap, nullptr, Context.VoidTy));
}

Stmt *Mender::mendBlock(CompoundStmt *Block, Stmt *First) {
  const llvm::SaveAndRestore Around(Inside, spanOf(Block));
  const size_t Scope = Holes.Locals.size();
  SmallVector<Stmt *> Statements;
  if (First)
    Statements.push_back(First);
  SourceLocation Covered = Inside.getBegin().getLocWithOffset(1);
  const bool IsWritten = Inside.isValid() && Block->getBeginLoc().isFileID();
  if (!IsWritten && Failed.countIn(Inside) > 0)
    Statements.push_back(holeFor(Block, Context.VoidTy));
  const auto Reach = [&](SourceLocation Next) {
    if (const SourceRange Gap{Covered, Next};
        IsWritten && Failed.losesCode(Gap))
      fillGap(Gap, Statements);
  };
  for (Stmt *Each : Block->body()) {
    if (const SourceRange Span = spanOf(Each);
        Span.isValid() && Inside.fullyContains(Span)) {
      Reach(Span.getBegin());
      Covered = std::max(Covered, Span.getEnd());
    }
    Statements.push_back(mend(Each));
  }
  Reach(Inside.getEnd().getLocWithOffset(-1));
  Holes.Locals.resize(Scope);
  if (llvm::equal(Statements, Block->body()))
    return Block;
  return CompoundStmt::Create(Context, Statements, {}, Block->getLBracLoc(),
                              Block->getRBracLoc());
}

/// Whether the text of \p S has code that none of its parts stands for.
bool Mender::losesPart(const Stmt *S) const {
  SmallVector<SourceRange> Parts;
  for (const Stmt *Part : S->children())
    if (Part && spanOf(Part).isValid())
      Parts.push_back(spanOf(Part));
  llvm::sort(Parts, [](SourceRange A, SourceRange B) {
    return A.getBegin() < B.getBegin();
  });
  const SourceRange Whole = spanOf(S);
  Parts.emplace_back(Whole.getEnd());
  SourceLocation Covered = Whole.getBegin();
  for (const SourceRange Part : Parts) {
    if (llvm::any_of(
            Failed.wordsOf({Covered, Part.getBegin()}), [](const Word &Each) {
              return Each.isName() && !Each.InDirective &&
                     !llvm::is_contained({"if", "else", "constexpr", "for",
                                          "while", "do", "switch"},
                                         Each.Text);
            }))
      return true;
    Covered = std::max(Covered, Part.getEnd());
  }
  return false;
}

Stmt *Mender::mendRangeLoop(CXXForRangeStmt *Loop) {
  VarDecl *Element = Loop->getLoopVariable();
  auto *Range = cast<VarDecl>(Loop->getRangeStmt()->getSingleDecl());
  if (!Loop->getBody() || !Range->getInit())
    return holeFor(Loop, Context.VoidTy);
  Loop->setInit(mend(Loop->getInit()));
  const SourceRange Head =
      Failed.spanOf({Element->getBeginLoc(), Loop->getRParenLoc()});
  if (isBroken(Range->getInit()) || Failed.countIn(Head) > 0 ||
      Holes.isUnknown(Element)) {
    Range->setInit(
        holeFor(Head, Range->getInit(),
                Holes.isUnknown(Element) ? Context.IntTy : Element->getType()));
    Element->setInit(nullptr);
  }
  Holes.declare(Element);
  Stmt *Body = mend(Loop->getBody());
  // Behind a label, Clang puts an empty statement for one that it drops.
  Loop->setBody(Body->getBeginLoc() == Loop->getRParenLoc()
                    ? holeFor(Head, nullptr, Context.VoidTy)
                    : Body);
  return Loop;
}

Stmt *Mender::mendControl(Stmt *S) {
  if (auto *Loop = dyn_cast<CXXForRangeStmt>(S))
    return mendRangeLoop(Loop);
  if (isa<IfStmt, ForStmt, WhileStmt, DoStmt, SwitchStmt>(S) && losesPart(S))
    return holeFor(S, Context.VoidTy);
  if (const auto *Handler = dyn_cast<CXXCatchStmt>(S);
      Handler && Handler->getExceptionDecl())
    Holes.declare(Handler->getExceptionDecl());
  for (Stmt *&Part : S->children()) {
    if (!Part)
      continue;
    if (auto *Declared = dyn_cast<DeclStmt>(Part);
        Declared && !facts::isStatementOf(S, Part) &&
        !(isa<ForStmt>(S) && cast<ForStmt>(S)->getInit() == Part)) {
      // What declares a condition can be nothing but a declaration.
      if (Stmt *Mended = mendDeclarations(Declared); Mended != Declared)
        cast<VarDecl>(*Declared->decl_begin())->setInit(cast<Expr>(Mended));
    } else if (auto *Test = dyn_cast<Expr>(Part);
               Test && !facts::isStatementOf(S, Part)) {
      if (isBroken(Test))
        Part = holeFor(Test, Context.BoolTy);
    } else {
      Part = mend(Part);
    }
  }
  return S;
}

Stmt *Mender::mend(Stmt *S) {
  // The engine gives up on such a function.
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (!S || Nesting > facts::limits::Nesting)
    return S;
  if (auto *Label = dyn_cast<LabelStmt>(S);
      Label && LoopLabels::isOurs(Label->getDecl()))
    return mend(Label->getSubStmt());
  if (auto *Declared = dyn_cast<DeclStmt>(S))
    return mendDeclarations(Declared);
  if (auto *Return = dyn_cast<ReturnStmt>(S)) {
    if (isBroken(Return))
      return ReturnStmt::Create(Context, Return->getReturnLoc(),
                                holeFor(Return, Current->getReturnType()),
                                /*NRVOCandidate=*/nullptr);
    return S;
  }
  // A macro may give the label of a `case`, which its `switch` still needs.
  if (isa<Expr>(S) || (S->getBeginLoc().isMacroID() &&
                       !isa<SwitchCase, LabelStmt, CXXCatchStmt>(S) &&
                       S->getEndLoc().isMacroID()))
    return isBroken(S) ? holeFor(S, Context.VoidTy) : S;
  if (auto *Block = dyn_cast<CompoundStmt>(S))
    return mendBlock(Block);
  const size_t Scope = Holes.Locals.size();
  Stmt *Mended = mendControl(S);
  if (!isa<SwitchCase, LabelStmt>(S))
    Holes.Locals.resize(Scope);
  return Mended;
}

/// Takes out the initializers with errors. Returns a hole for those and for the
/// ones that Clang dropped, or null if there are none.
Stmt *Mender::mendInitializers(CXXConstructorDecl *Constructor) {
  const FunctionTypeLoc Signature = Constructor->getFunctionTypeLoc();
  const SourceRange Span = Failed.spanOf(
      {Signature ? Signature.getRParenLoc() : Constructor->getLocation(),
       Constructor->getBody()->getBeginLoc()});
  HoleMaker::Text Lost{Span, {}, nullptr, /*Initializes=*/true};
  SmallVector<CXXCtorInitializer *> Kept;
  SmallVector<SourceRange> Good;
  for (CXXCtorInitializer *Each : Constructor->inits()) {
    const SourceRange Own = Failed.spanOf(Each->getSourceRange());
    if (Each->isWritten() &&
        (isBroken(Each->getInit()) || Failed.countIn(Own) > 0 ||
         (Each->getMember() && Holes.isUnknown(Each->getMember()))))
      continue;
    Kept.push_back(Each);
    if (Each->isWritten() && Span.fullyContains(Own))
      Good.push_back(Own);
  }
  llvm::sort(Good, [](SourceRange A, SourceRange B) {
    return A.getBegin() < B.getBegin();
  });
  Good.emplace_back(Span.getEnd());
  SourceLocation Covered = Span.getBegin();
  for (const SourceRange Each : Good)
    llvm::append_range(Lost.Words,
                       Failed.wordsOf({std::exchange(Covered, Each.getEnd()),
                                       Each.getBegin()}));
  Lost.Words.erase(Lost.Words.begin(),
                   llvm::find_if(Lost.Words, [](const Word &Each) {
                     return Each.is(tok::colon);
                   }));
  if (llvm::none_of(Lost.Words, std::mem_fn(&Word::isName)))
    return nullptr;
  llvm::copy(Kept, Constructor->init_begin());
  Constructor->setNumCtorInitializers(Kept.size());
  return Holes.make(Lost, Context.VoidTy);
}

void Mender::mendFunction(FunctionDecl *Function) {
  Stmt *Body =
      Function->doesThisDeclarationHaveABody() ? Function->getBody() : nullptr;
  if (!Body)
    return;
  const llvm::SaveAndRestore Outer(Current, Function);
  auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
  Stmt *First = Constructor && !Constructor->isDefaulted()
                    ? mendInitializers(Constructor)
                    : nullptr;
  if (!isa<CompoundStmt>(Body) && First)
    Body = CompoundStmt::Create(Context, Body, {}, Body->getBeginLoc(),
                                Body->getEndLoc());
  auto *Block = dyn_cast<CompoundStmt>(Body);
  Function->setBody(Block ? mendBlock(Block, First) : mend(Body));
}

void repairBody(FunctionDecl *Function, const Errors &Failed,
                HoleMaker &Holes) {
  Mender(Function->getASTContext(), Failed, Holes).mendFunction(Function);
}

} // namespace clang::nntidy::driver
