// The registration tree of each module, as data that outlives the parse.
#pragma once

#include <string>
#include <vector>

namespace clang {
class CXXRecordDecl;
} // namespace clang

namespace clang::nntidy::facts {

class Program;
class UserCode;
struct RegistrationFacts;

struct OutlineEntry {
  enum class Standing {
    Registered,
    Unregistered, ///< And something is lost by that.
    Stale,        ///< The registry holds an earlier value.
    Unneeded,     ///< Not registered, and nothing is lost.
    Ignored,
    Unknown,
  };

  /// With `*` for an index or any other part that is computed at run time.
  /// Empty if it is not registered.
  std::string Key;
  /// Empty for something that no member holds.
  std::string Member;
  /// module, parameter, buffer, transient, or tensor if it has no role.
  std::string Role;
  /// The class of a module, which may have an outline of its own.
  std::string Type;
  Standing Status = Standing::Registered;
  bool Optional = false;
  bool Frozen = false;
  /// What one of LibTorch's containers holds.
  std::vector<OutlineEntry> Parts = {};

  template <typename Archive> void fields(Archive &A) {
    A(Key, Member, Role, Type, Status, Optional, Frozen, Parts);
  }
};

struct Outline {
  std::string Class;
  std::string File;
  unsigned Line = 0;
  bool Generated = false;
  /// Every constructor was visible.
  bool Complete = false;
  /// Those of its bases too.
  std::vector<OutlineEntry> Entries;

  template <typename Archive> void fields(Archive &A) {
    A(Class, File, Line, Generated, Complete, Entries);
  }
};

/// The user's classes have their namespaces, and LibTorch's have no `Impl`.
std::string displayName(const UserCode &Code, const CXXRecordDecl *Class);

std::vector<Outline> outlineModules(const Program &All,
                                    const RegistrationFacts &Registration);

} // namespace clang::nntidy::facts
