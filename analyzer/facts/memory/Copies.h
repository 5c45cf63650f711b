// The domain that knows which non-blocking copies may still be running.
#pragma once

#include "facts/memory/MemoryFacts.h"
#include "facts/memory/Storage.h"

namespace clang::nntidy::facts {

class Copies final : public Domain {
public:
  Copies(Interpreter &Engine, const Storage &Where,
         std::vector<AsyncAccess> &Found)
      : Domain(Engine), Where(Where), Found(Found),
        Started(Engine.paths(), unionOf), Awaited(Engine.paths(), unionOf) {}

private:
  struct Copy {
    const Expr *Site;
    /// The pinned source, which must not be written, or else the destination
    /// on the host, which must not be read.
    ObjectId Tensor;
    bool IsSource;
  };

  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Unseen) override;
  void operated(const BinaryOperator *Site, const Value &Left,
                const Value &Right) override;
  void start(const Invocation &Call);
  void wait();
  void access(const Expr *Site, const Ids &Tensors, bool Writes);
  void writeThrough(const Expr *Site, const Expr *Pointer);

  const Storage &Where;
  std::vector<AsyncAccess> &Found;
  std::vector<Copy> All;
  /// On any path. A copy counts while it is in the first and not the second.
  PathValue<Ids> Started, Awaited;
  /// The tensor whose memory each `data_ptr()` or `accessor()` last exposed.
  llvm::DenseMap<const Expr *, Ids> Exposed;
};

} // namespace clang::nntidy::facts
