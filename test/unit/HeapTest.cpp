#include "facts/engine/Heap.h"

#include <gmock/gmock.h>

namespace clang::nntidy::facts {
namespace {

using testing::ElementsAre;

class HeapTest : public testing::Test {
protected:
  ObjectId tensor() { return Memory.add({Sort::Tensor, Birth::Built}); }

  Heap::Changes branchThatStores(ObjectId Id) {
    const Heap::Mark Start = Memory.mark();
    Memory.store(Variable, {nullptr, {Id}}, Heap::Update::Replace);
    Heap::Changes Changed = Memory.changesSince(Start);
    Memory.rollBack(Start);
    return Changed;
  }

  Heap Memory;
  ObjectId Old = tensor(), Then = tensor(), Else = tensor();
  CellId Variable = Memory.addCell(nullptr, std::nullopt, {Old});
};

TEST_F(HeapTest, RollingBackUndoesABranch) {
  branchThatStores(Then);
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old));
}

TEST_F(HeapTest, OneBranchKeepsTheOldValuePossible) {
  Memory.join({branchThatStores(Then), Heap::Changes()});
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old, Then));
}

TEST_F(HeapTest, BothBranchesDropIt) {
  Memory.join({branchThatStores(Then), branchThatStores(Else)});
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Then, Else));
}

TEST_F(HeapTest, AnElementJoinsTheOthers) {
  Memory.store(Variable, {nullptr, {Then}}, Heap::Update::Element);
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old, Then));
}

} // namespace
} // namespace clang::nntidy::facts
