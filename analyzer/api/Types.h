// What a type means to a LibTorch program.
#pragma once

#include "clang/AST/DeclCXX.h"

namespace clang::nntidy::api {

/// Empty for null, and for an operator or a constructor.
StringRef nameOf(const NamedDecl *D);

enum class TypeKind {
  Other,
  Tensor,
  Module,    ///< `torch::nn::Module` or a subclass.
  AnyModule, ///< Holds a module of any class.
  Optimizer,
  Scheduler,
  Placement,  ///< A device, or tensor options, which may name one.
  Options,    ///< A layer's options.
  Function,   ///< `std::function` or a function pointer.
  Handle,     ///< Owns one value: a holder, a smart pointer, an `optional`.
  Borrowed,   ///< Refers to a value: a raw or weak pointer, a wrapper.
  Iterator,   ///< Refers to the elements of a collection.
  Collection, ///< Owns several values: a container, an array, a tuple.
};

/// Looks through references and aliases.
TypeKind kindOf(QualType Type);

/// The class that \p Type names. For a specialization that is dependent or not
/// instantiated, the template's own definition.
const CXXRecordDecl *classOf(QualType Type);

QualType typeOf(const CXXRecordDecl *Class);

/// The types among the template arguments of \p Type, which is canonical.
SmallVector<QualType, 2> typeArguments(QualType Type);

/// The types that a handle, pointer, iterator or collection holds.
SmallVector<QualType, 2> partsOf(QualType Type);

/// \p Type without its references, handles and pointers.
QualType pointee(QualType Type);

/// The types left when every handle, pointer and collection is opened.
SmallVector<QualType, 2> leavesOf(QualType Type);

/// Whether a wanted type is among the leaves of \p Type, or of a member of it.
bool holds(QualType Type, bool (*IsWanted)(QualType));

/// Whether \p Class or one of its bases, dependent ones too, passes \p Test.
bool anyInHierarchy(const CXXRecordDecl *Class,
                    llvm::function_ref<bool(const CXXRecordDecl *)> Test);

/// Whether \p Class is, or derives from, LibTorch's \p Name in \p Namespace.
bool derivesFrom(const CXXRecordDecl *Class, StringRef Namespace,
                 StringRef Name);

bool isSameOrSubclass(const CXXRecordDecl *Class, const CXXRecordDecl *Base);

bool isModule(const CXXRecordDecl *Class);

/// A `TORCH_MODULE` wrapper, which builds its module unless told otherwise.
bool isHolder(QualType Type);

/// Whether a handle to \p Held that is made from a \p Given takes it as its
/// value, and does not pass it to the constructor of a new one.
bool givesValue(QualType Held, QualType Given);

/// A collection that has its elements from the start.
bool isArray(QualType Type);

/// A collection whose elements are looked up by key.
bool isMap(QualType Type);

/// `Sequential`, `ModuleList` and their kin, whose state is their children's.
bool isModuleContainer(const CXXRecordDecl *Class);

/// Whether `clone()` makes a \p Class by calling a `reset()` of the user's.
bool clonesByReset(const CXXRecordDecl *Class);

/// Whether a `Cloneable` parent copies the state of a child of \p Class.
bool isCloneable(const CXXRecordDecl *Class);

/// `ParameterList` or `ParameterDict`.
bool isParameterContainer(const CXXRecordDecl *Class);

/// Whether a tensor or a module can be reached in \p Type, through the user's
/// structs too.
bool canHoldState(QualType Type);

/// A module of LibTorch's own that is neither a container nor the base class.
bool isLayer(const CXXRecordDecl *Class);

bool isDevice(QualType Type);

/// The type of `nullptr` or of `nullopt`.
bool isNull(QualType Type);

/// An optimizer, or a handle or pointer to one.
bool isOptimizer(QualType Type);

/// A class whose objects matter by their identity, and not by their members:
/// an optimizer, a scheduler, a guard, or such a part of the runtime.
bool isOpaque(QualType Type);

/// `torch::optim::StepLR`, which runs one step behind Python's.
bool isStepLR(QualType Type);

} // namespace clang::nntidy::api
