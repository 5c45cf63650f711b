// The domain for the memory of images, shared pointers and `new[]`. An image
// holds a buffer if it owns its pixels, and else an address.
#pragma once

#include "facts/memory/Owners.h"

namespace clang::nntidy::facts {

class Buffers final : public Domain {
public:
  Buffers(Interpreter &Engine, Owners &Holders)
      : Domain(Engine), Holders(Holders),
        Deletions(Engine.paths(), [](SourceLocation A, SourceLocation B) {
          return A.isValid() ? A : B;
        }) {}

  /// The buffer that \p Address points into, if it is one of these.
  std::optional<ObjectId> behind(ObjectId Address) const;
  /// Where it has been deleted, on some path.
  SourceLocation deletionOf(ObjectId Buffer) const { return Deletions[Buffer]; }

private:
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void stored(const Store &Change) override;
  void evaluated(const Expr *Site, Value &Found) override;

  ObjectId allocate(const Expr *Site, bool IsCounted);
  Ids addressesOf(const Ids &Objects);
  void free(const Ids &Addresses, const Expr *Site);
  Ids filled(const Ids &Image, const Expr *Site);
  void write(const Value &Output, const Expr *Site);

  Owners &Holders;
  llvm::DenseMap<ObjectId, ObjectId> Targets;
  PathMap<ObjectId, SourceLocation> Deletions;
  /// What was evaluated last, whose member may be next.
  Ids Latest;
};

} // namespace clang::nntidy::facts
