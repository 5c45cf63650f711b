// What one parse has to say about moving its classes to generated registration.
// It is plain data, since a class may be used in many parses.
#pragma once

#include "api/Marks.h"
#include "report/Finding.h"

namespace clang::nntidy::facts {
class Unit;
} // namespace clang::nntidy::facts

namespace clang::nntidy::migrate {

/// Names a class, a function or a member in every parse. That of a class also
/// survives the edits.
using Id = std::string;

/// Something in the code that may rule a move out.
struct Use {
  enum class Kind : uint8_t {
    Registers, ///< A method of the class `Subject` calls `register_*`.
    Calls,     ///< The method `Subject` is named.
    Inspects,  ///< The holder `Subject` is used, other than to run its module.
    Clones,    ///< A `Cloneable` holds the class `Subject`, which is none.
    Changes,   ///< The member `Subject` of a `Cloneable` gets another value.
    Writes,    ///< The same for a tensor that is changed in place.
    Converts,  ///< Some module's `to()` is given a dtype. It has no subject.
  };
  Kind How = Kind::Registers;
  Id Subject;
  /// The function that it stands in.
  Id In;
  report::Message At;

  template <typename Archive> void fields(Archive &A) {
    A(How, Subject, In, At);
  }
};

/// A use that must occur nowhere but in the construction of the class.
struct Assumption {
  Use::Kind Without = Use::Kind::Registers;
  Id Subject;
  /// What to say where it does.
  std::string Reason;

  template <typename Archive> void fields(Archive &A) {
    A(Without, Subject, Reason);
  }
};

/// A part of a file, by offsets.
struct Span {
  std::string File;
  unsigned Begin = 0, End = 0;

  template <typename Archive> void fields(Archive &A) { A(File, Begin, End); }
};

struct Move {
  /// Where parses disagree, the later of these wins.
  enum class Verdict : uint8_t {
    Unseen, ///< This parse lacks a function of its construction.
    Moves,
    Left,
  };

  Id Class;
  /// The class's place, with its name as the text.
  report::Message At;
  Verdict Outcome = Verdict::Moves;
  report::Message Reason = {};
  /// The class itself, and then the functions of its construction.
  std::vector<Span> Spans = {};
  /// No header beside it can define its code: it is local, or its file is
  /// included through a link.
  bool NeedsInline = false;
  /// The base that has to move first, if any.
  Id Base = {};
  /// It is a `Cloneable`, whose bases can move only with it.
  bool IsCloneable = false;

  std::vector<report::Edit> Edits = {};
  std::vector<Assumption> Assumptions = {};
  /// The functions that run during construction.
  std::vector<Id> Builders = {};
  /// The constructors that will not call `register_members()`, and those of the
  /// base that the other constructors call.
  std::vector<Id> Placeholders = {}, BaseConstructors = {};
  /// What the user should know afterwards.
  std::vector<report::Message> Notes = {};

  bool moves() const { return Outcome == Verdict::Moves; }
  void leave(report::Message Why) {
    Outcome = Verdict::Left;
    Reason = std::move(Why);
  }

  template <typename Archive> void fields(Archive &A) {
    A(Class, At, Outcome, Reason, Spans, NeedsInline, Base, IsCloneable, Edits,
      Assumptions, Builders, Placeholders, BaseConstructors, Notes);
  }
};

/// An edit that keeps a name's meaning once `Class` has another base.
struct Respelling {
  Id Class;
  report::Edit Change;

  template <typename Archive> void fields(Archive &A) { A(Class, Change); }
};

/// What a constructor registers, as the checker's analysis sees it.
struct Keys {
  struct Entry {
    api::Role Role = api::Role::Module;
    /// With `*` for a part that is computed.
    std::string Key;
    /// It is registered exactly once, on every path.
    bool IsCertain = false;

    template <typename Archive> void fields(Archive &A) {
      A(Role, Key, IsCertain);
    }
  };

  Id Class;
  /// Tells the constructors apart, and the instances of a template.
  std::string Constructor;
  std::vector<Entry> Entries;
  /// A member that `register_members()` would throw for.
  std::string Empty;

  template <typename Archive> void fields(Archive &A) {
    A(Class, Constructor, Entries, Empty);
  }
};

struct Survey {
  /// One for each module class without `NNTIDY_MODULE`.
  std::vector<Move> Moves;
  std::vector<Use> Uses;
  std::vector<Respelling> Respellings;
  std::vector<Keys> Registered;

  template <typename Archive> void fields(Archive &A) {
    A(Moves, Uses, Respellings, Registered);
  }
};

Survey survey(facts::Unit &Facts);

} // namespace clang::nntidy::migrate
