#include "api/Storage.h"

#include "api/Aten.h"
#include "api/Images.h"
#include "api/Library.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "api/tensors/Uses.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::api {

bool isOutOfPlace(const Call &C) {
  const auto IsTensor = [](const Expr *E) {
    return llvm::any_of(leavesOf(E->getType()), [](QualType Leaf) {
      return kindOf(Leaf) == TypeKind::Tensor;
    });
  };
  const CXXRecordDecl *Class = C.calleeClass();
  if (!isLibTorchs(C) || !C.Site->isPRValue() ||
      kindOf(C.Site->getType()) != TypeKind::Tensor || !C.subject() ||
      !IsTensor(C.subject()) ||
      (Class && kindOf(pointee(C.subject()->getType())) != TypeKind::Tensor))
    return false;
  // `embedding` may renormalize its weights, and `rand` moves the generator on.
  return atenEffectOf(C) != AtenEffect::Writes && !C.Name.ends_with("_") &&
         !C.Name.ends_with("_out") && !C.Name.starts_with("_") &&
         !C.Name.starts_with("embedding") && !C.Name.starts_with("rand") &&
         operationOf(C) != Operation::RequireGradients;
}

bool isIdempotent(const Call &C) {
  return operationOf(C) == Operation::Transfer || C.Name.starts_with("clamp") ||
         llvm::is_contained({"toType", "contiguous", "pin_memory", "clip"},
                            C.Name);
}

std::optional<Blob> asBlob(const Call &C) {
  if (C.Name != "from_blob" || !isLibTorchs(C) || C.Arguments.empty() ||
      C.Site->isTypeDependent())
    return std::nullopt;
  Blob Found{C.Arguments.front()};
  for (const Expr *Argument : llvm::drop_begin(C.Arguments)) {
    if (Argument->isDefaultArgument())
      continue;
    Found.HasDeleter |= kindOf(Argument->getType()) == TypeKind::Function;
    if (kindOf(Argument->getType()) == TypeKind::Placement && !Found.Options)
      Found.Options = Argument;
  }
  return Found;
}

static bool isSoleOwner(const CXXRecordDecl *Class) {
  return Class && inStandardNamespace(Class) &&
         llvm::is_contained({"vector", "array", "basic_string", "unique_ptr"},
                            Class->getName());
}

bool exposesStorage(const Call &C) {
  if (nameOf(C.calleeClass()) == "PlainObjectBase")
    return C.Name == "data" && inEigen(C.Callee);
  return isSoleOwner(C.calleeClass()) &&
         (C.Operator == OO_Subscript ||
          llvm::is_contained({"data", "c_str", "get", "front", "at"}, C.Name));
}

bool ownsStorage(QualType Type) {
  if (Type.isNull() || Type->isReferenceType() || Type->isDependentType())
    return false;
  if (Type->isArrayType() || isSoleOwner(classOf(Type)))
    return llvm::all_of(partsOf(Type), ownsStorage);
  return kindOf(Type) == TypeKind::Other;
}

bool letsGo(const Call &C) {
  return C.Receiver &&
         (operationOf(C) == Operation::Clear || C.Name.starts_with("pop") ||
          llvm::is_contained({"reset", "resize", "assign", "set_data", "set_"},
                             C.Name));
}

bool releasesStorage(const Call &C) {
  const Operation How = operationOf(C);
  return How == Operation::Move || How == Operation::Swap ||
         How == Operation::Exchange ||
         (How == Operation::Same && C.Name != "get" && C.Operator == OO_None);
}

StringRef dtypeFor(QualType Element, const ASTContext &Context) {
  if (Element->isSpecificBuiltinType(BuiltinType::Double))
    return "torch::kDouble";
  if (Element->isBooleanType())
    return "torch::kBool";
  if (!Element->isBuiltinType() || !Element->isIntegerType())
    return "";
  switch (Context.getTypeSize(Element)) {
  case 16:
    return Element->isSignedIntegerType() ? "torch::kInt16" : "torch::kUInt16";
  case 32:
    return Element->isSignedIntegerType() ? "torch::kInt32" : "torch::kUInt32";
  case 64:
    return Element->isSignedIntegerType() ? "torch::kInt64" : "torch::kUInt64";
  default:
    return "";
  }
}

bool isDtype(QualType Type) {
  const TagDecl *Tag = Type.getNonReferenceType()->getAsTagDecl();
  return Tag && Tag->getIdentifier() && inTorchNamespace(Tag) &&
         (Tag->getName() == "ScalarType" || Tag->getName() == "TypeMeta");
}

bool setsDefaultDtype(const Call &C) {
  return C.Name == "set_default_dtype" && isLibTorchs(C);
}

bool mayCopyView(const Call &C) {
  return atenEffectOf(C) == AtenEffect::ViewIfContiguous;
}

bool reordersView(const Call &C) {
  return C.Operator == OO_Subscript ||
         atenEffectOf(C) == AtenEffect::StridedView;
}

bool choosesLayout(const Call &C) {
  return C.Name == "contiguous" && !C.Arguments.empty() &&
         !C.Arguments.back()->isDefaultArgument();
}

bool pins(const Call &C) {
  return isLibTorchs(C) &&
         (C.Name == "pin_memory" ||
          (C.Name == "pinned_memory" && !C.Arguments.empty()));
}

std::optional<size_t> nonBlockingFlagOf(const Call &C) {
  if ((C.Name != "to" && C.Name != "copy_") || !isLibTorchs(C) || !C.Receiver ||
      kindOf(pointee(C.Receiver->getType())) != TypeKind::Tensor ||
      !movesToDevice(C))
    return std::nullopt;
  const auto *Flag = llvm::find_if(C.Arguments, [](const Expr *Argument) {
    return Argument->getType()->isBooleanType();
  });
  return Flag == C.Arguments.end()
             ? std::nullopt
             : std::optional<size_t>(Flag - C.Arguments.begin());
}

bool touchesValues(const Call &C) {
  const Operation How = operationOf(C);
  return How == Operation::Same
             ? mayCopyView(C)
             : !llvm::is_contained({Operation::Describe, Operation::Element,
                                    Operation::Insert, Operation::Emplace,
                                    Operation::RequireGradients,
                                    Operation::Load, Operation::Gradient},
                                   How);
}

bool mayCrossDevices(const Call &C) {
  return C.Name == "copy_" ||
         (operationOf(C) == Operation::Transfer && movesToDevice(C));
}

static bool namesHost(const Stmt *S) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    return Name->getDecl()->getIdentifier() &&
           inTorchNamespace(Name->getDecl()) &&
           llvm::is_contained({"kCPU", "CPU"}, Name->getDecl()->getName());
  if (const auto *Text = dyn_cast<StringLiteral>(S))
    return Text->getBytes() == "cpu";
  return !isa<ConditionalOperator>(S) &&
         llvm::any_of(S->children(), [](const Stmt *Child) {
           return Child && namesHost(Child);
         });
}

bool movesToHost(const Call &C) {
  return C.Name == "cpu" ||
         (!C.Arguments.empty() && namesHost(C.Arguments.front()));
}

bool synchronizes(const Call &C) {
  return C.Name.contains_insensitive("synchronize") ||
         llvm::is_contained({"query", "wait", "cudaMemcpy", "cudaEventQuery",
                             "cudaStreamQuery"},
                            C.Name);
}

bool writesToFirstArgument(const Call &C) {
  return llvm::is_contained({"memcpy", "memmove", "memset"}, C.Name) &&
         !C.Arguments.empty() && C.Callee && C.Callee->isExternC();
}

bool detachesInPlace(const Call &C) {
  return C.Name == "detach_" && isLibTorchs(C);
}

bool readsOneScalar(const Call &C) {
  return C.Name == "item" && operationOf(C) == Operation::ReadScalars;
}

bool setsDropLast(const Call &C) {
  return C.Name == "drop_last" && isLibTorchs(C) && !C.Arguments.empty();
}

bool makesLoader(const Call &C) {
  return C.Name == "make_data_loader" && isLibTorchs(C);
}

/// A function of ATen's with one tensor may hand that back, as `dropout` does.
static bool isFactoryOrBinary(const Call &C) {
  if (!isLibTorchs(C) || C.Receiver || !C.Site->isPRValue() ||
      kindOf(C.Site->getType()) != TypeKind::Tensor ||
      operationOf(C) != Operation::None || C.Name.contains("from") ||
      !llvm::is_contained({"at", "torch"}, nameOf(dyn_cast<NamespaceDecl>(
                                               C.Callee->getDeclContext()))))
    return false;
  const auto Count = [&](TypeKind Kind) {
    return llvm::count_if(C.Arguments, [&](const Expr *Each) {
      return kindOf(Each->getType()) == Kind;
    });
  };
  return Count(TypeKind::Tensor) > 1 ||
         (Count(TypeKind::Tensor) == 0 && Count(TypeKind::Placement) > 0);
}

bool makesNewMemory(const Call &C) {
  const TensorOperation Does =
      isLibTorchs(C) ? tensorOperationOf(C.Callee) : TensorOperation();
  if (Does.IsInPlace || Does.Name == "from_blob" || Does.Name == "meshgrid")
    return false;
  if (!Does.How)
    return isFactoryOrBinary(C);
  // Options may ask for it in place.
  if (Does.IsFunctional && llvm::any_of(C.Arguments, [](const Expr *Argument) {
        return isa<DeclRefExpr>(unwrap(Argument)) &&
               kindOf(Argument->getType()) == TypeKind::Options;
      }))
    return false;
  return Does.How->Gives != Values::Kept || Does.Name == "clone" ||
         Does.Name.starts_with("repeat") || Does.Name == "index_select";
}

bool takesAddress(const Call &C) {
  const Query Asked = isLibTorchs(C) ? queryOf(C) : Query::None;
  return Asked == Query::Pointer || Asked == Query::Accessor;
}

bool fillsCollection(const Call &C) {
  return llvm::is_contained({"resize", "assign", "fill"}, C.Name) &&
         C.Receiver && kindOf(typeOf(C.calleeClass())) == TypeKind::Collection;
}

bool carriesAddress(QualType Type) {
  const TypeKind Kind = kindOf(Type);
  if (Kind == TypeKind::Collection || Kind == TypeKind::Handle)
    return llvm::any_of(partsOf(Type), carriesAddress);
  return Kind == TypeKind::Borrowed || isImage(Type) ||
         nameOf(classOf(Type)).contains("TensorAccessor");
}

QualType elementBehind(const Expr *Data) {
  Data = Data->IgnoreParens();
  while (Data->getType()->isVoidPointerType() && isa<CastExpr>(Data))
    Data = cast<CastExpr>(Data)->getSubExpr()->IgnoreParens();
  return Data->getType()->isPointerType()
             ? QualType(Data->getType()
                            ->getPointeeType()
                            ->getBaseElementTypeUnsafe(),
                        0)
             : QualType();
}

bool isIndirect(QualType Element) {
  if (isArray(Element))
    return llvm::any_of(partsOf(Element), isIndirect);
  return isSoleOwner(classOf(Element)) || isImage(Element) ||
         kindOf(Element) == TypeKind::Tensor;
}

bool givesSizes(const Call &C) {
  return llvm::is_contained({"sizes", "strides"}, C.Name) &&
         kindOf(typeOf(C.calleeClass())) == TypeKind::Tensor;
}

bool readsSizesToo(const Call &C) {
  return givesSizes(C) || C.Name == "accessor";
}

bool mayCopy(const Call &C) {
  return isLibTorchs(C) && kindOf(C.Site->getType()) == TypeKind::Tensor &&
         (operationOf(C) == Operation::Transfer || C.Name == "toType" ||
          mayCopyView(C));
}

bool allocates(const Call &C) {
  return llvm::is_contained({"malloc", "calloc"}, C.Name) && C.Callee &&
         C.Callee->isExternC();
}

bool frees(const Call &C) {
  return C.Name == "free" && C.Callee && C.Callee->isExternC();
}

bool readsThrough(const Call &C) {
  if (C.subject() && inStandardNamespace(C.Callee) &&
      kindOf(C.subject()->getType()) != TypeKind::Borrowed &&
      carriesAddress(C.subject()->getType()))
    return false;
  if (C.Receiver && carriesAddress(C.Receiver->getType()) &&
      C.Arguments.empty())
    return !C.Site->getType()->isArithmeticType() || C.Site->isGLValue();
  return !llvm::is_contained(
      {"make_tuple", "make_pair", "move", "swap", "distance"}, C.Name);
}

bool makesTuple(const Call &C) {
  return llvm::is_contained({"make_tuple", "make_pair"}, C.Name) && C.Callee &&
         inStandardNamespace(C.Callee);
}

bool isSpan(QualType Type) {
  return kindOf(Type) == TypeKind::Borrowed && classOf(Type) &&
         !canHoldState(Type);
}

bool isInitializerList(QualType Type) {
  return nameOf(classOf(Type)) == "initializer_list" &&
         inStandardNamespace(classOf(Type));
}

} // namespace clang::nntidy::api
