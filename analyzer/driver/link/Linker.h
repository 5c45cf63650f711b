// Which sources make a program.
#pragma once

#include "driver/Job.h"
#include "driver/link/Symbols.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace clang::nntidy::driver {

/// A source, as one command compiles it.
struct Object {
  const Job *Work;
  /// Hashes of the build's targets that it is known to be in.
  std::vector<Hash> Targets;
};

/// From each `main`, follows the functions that a source uses and does not
/// define to the sources that do. What no `main` reaches makes libraries.
class Linker {
public:
  using Reader = llvm::function_ref<const Symbols &(const std::string &File)>;

  Linker(ArrayRef<Object> Objects, Reader SymbolsOf);

  /// Positions among the objects. Each is in at least one list, and a list's
  /// `main` comes last.
  std::vector<std::vector<size_t>> link() const;

  /// Those of \p List that \p Matters accepts, and those that may call them.
  std::vector<size_t>
  withCallers(std::vector<size_t> List,
              llvm::function_ref<bool(size_t)> Matters) const;

private:
  struct Need {
    Symbol Wanted;
    /// The header that declares it. Empty if only the source does.
    StringRef Header;
  };

  struct Node {
    const Object *Of;
    const Symbols *Own;
    llvm::DenseSet<StringRef> Headers;
    std::vector<Need> Needs = {};
    /// The keys that its headers declare.
    llvm::DenseSet<Hash> Declared = {};
  };

  struct Group {
    llvm::SetVector<size_t> Members;
    /// Hashes of the members' files, and of what only one of them may define.
    llvm::DenseSet<Hash> Claims;
  };

  using Definer = std::pair<size_t, const Symbol *>;

  void findNeeds(size_t Id, Reader SymbolsOf);
  std::vector<Hash> claimsOf(size_t Id) const;
  bool fits(size_t Id, const Group &Into) const;
  void add(size_t Id, Group &Into) const;
  bool provides(const Definer &Candidate, const Need &Wanted) const;
  std::optional<size_t> choose(const Need &Wanted, size_t For,
                               const Group &Into) const;
  Group reachedFrom(size_t Root) const;
  void addLibrary(Group New, std::vector<Group> &Libraries) const;

  std::vector<Node> Nodes;
  /// By key.
  llvm::DenseMap<Hash, SmallVector<Definer, 1>> Definers;
  /// The objects that lack each header, by its spelling.
  llvm::StringMap<std::vector<size_t>> Lacking;
};

} // namespace clang::nntidy::driver
