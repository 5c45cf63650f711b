// The elements of vectors, tuples and maps, and the children of modules, in
// their order.
#pragma once

#include "api/tensors/Wrappers.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

using ListId = unsigned;

struct ListItem {
  Value Held = {};
  /// Null for a tensor or a module.
  QualType Type = {};
  /// In a map or a registry.
  TermId Key = 0;
  /// A registered tensor that is no buffer.
  bool IsParameter = false;
};

/// A part of a list: an item, or one of two lists, or anything at all.
struct ListPart {
  enum Form { One, Either, Unknown };
  Form Kind;
  ListItem Element = {};
  std::array<ListId, 2> Sides = {};
};

class Lists final : public Domain {
public:
  static constexpr ListId Unknown = 0, Empty = 1;

  explicit Lists(Interpreter &Engine);

  // Lists, which never change: Lists.cpp.

  ListId of(ArrayRef<ListItem> Items);
  ListId concatenate(ListId Front, ListId Back);
  ListId join(ListId A, ListId B);
  auto partsOf(ListId Id) const {
    return llvm::map_range(All[Id], [this](unsigned Part) -> const ListPart & {
      return Parts[Part];
    });
  }
  /// Nothing unless it is the same on all paths, or has the same length.
  std::optional<SmallVector<ListItem, 4>> itemsOf(ListId Id) const;
  /// Visits all that may be in it, and says whether that is all.
  bool forEachItem(ListId Id,
                   llvm::function_ref<void(const ListItem &)> Visit) const;
  /// By position or by key. With no \p Index it stands for any element.
  std::optional<Value> elementOf(ListId Id, TermId Index) const;
  /// A pair of a key and a value gives an item with that key.
  ListItem keyed(const ListItem &Pair);

  /// A snapshot, and back.
  Value valueOf(ListId Id);
  ListId listOf(const Value &Collection);

  api::Wrapper wrapperOf(QualType Type) const;
  /// For a cell that stands for an element. The engine knows a cell's type by
  /// its declaration.
  const ValueDecl *nameFor(QualType Type);

private:
  // What the program does with them: ListCalls.cpp.

  void constructed(Creation &New) override;
  void calling(Invocation &Call) override;
  void evaluated(const Expr *Site, Value &Found) override;
  void iterating(const CXXForRangeStmt *Site, Value &Elements) override;
  void indexed(const Value &Whole, TermId Index, QualType Type,
               Value &Part) override;
  void measured(const Value &Range, TermId &Length) override;
  void stored(const Store &Change) override;
  void assigned(const Value &Place) override;

  ListItem itemOf(const Operands &Given, size_t Index);
  ListId listFrom(const Creation &New, api::Wrapper Kind);
  ListId filled(QualType Collection, TermId Count, const ListItem *With);
  std::optional<Value> read(const Invocation &Call, api::ListOperation Does);
  std::optional<ListId> changed(const Invocation &Call,
                                api::ListOperation Does);
  void writeBack(CellId Element);

  ListId add(std::vector<unsigned> Content);
  unsigned add(ListPart Part);

  /// A cell that stands for an element, so that a reference can name it.
  struct Slot {
    Value Whole;
    TermId Index;
  };

  std::deque<ListPart> Parts;
  std::deque<std::vector<unsigned>> All;
  llvm::DenseMap<ObjectId, ListId> ByObject;
  std::map<Ids, ListId> Joined;
  /// The items of the sides of an `Either`, which many lists may share.
  mutable std::map<ListId, std::optional<SmallVector<ListItem, 4>>> Sides;
  llvm::DenseMap<ListId, TermId> Lengths;
  llvm::DenseMap<CellId, Slot> Slots;
  llvm::DenseMap<QualType, const ValueDecl *> SlotNames;
  llvm::DenseSet<ObjectId> Ties;
  mutable llvm::DenseMap<const Type *, api::Wrapper> Wrappers;
  llvm::DenseMap<const Type *, bool> HasObjects;
};

} // namespace clang::nntidy::facts
