#include "facts/engine/Heap.h"

#include <gmock/gmock.h>

namespace clang::nntidy::facts {
namespace {

using testing::ElementsAre;

class HeapTest : public testing::Test {
protected:
  ObjectId tensor() { return Memory.add({Sort::Tensor, Birth::Built}); }

  Paths::Changes branchThatStores(ObjectId Id) {
    const Paths::Mark Start = Branches.mark();
    Memory.store(Variable, {nullptr, {Id}}, Heap::Update::Replace);
    Paths::Changes Changed = Branches.changesSince(Start);
    Branches.rollBack(Start);
    return Changed;
  }

  Paths Branches;
  Heap Memory{Branches};
  ObjectId Old = tensor(), Then = tensor(), Else = tensor();
  CellId Variable = Memory.addCell(nullptr, std::nullopt, {Old});
};

TEST_F(HeapTest, RollingBackUndoesABranch) {
  branchThatStores(Then);
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old));
}

TEST_F(HeapTest, OneBranchKeepsTheOldValuePossible) {
  Branches.join({branchThatStores(Then), Paths::Changes()});
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old, Then));
}

TEST_F(HeapTest, BothBranchesDropIt) {
  Branches.join({branchThatStores(Then), branchThatStores(Else)});
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Then, Else));
}

TEST_F(HeapTest, AnElementJoinsTheOthers) {
  Memory.store(Variable, {nullptr, {Then}}, Heap::Update::Element);
  EXPECT_THAT(Memory.load(Variable), ElementsAre(Old, Then));
}

} // namespace
} // namespace clang::nntidy::facts
