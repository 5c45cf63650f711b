// The surveys of all parses, and which classes move in the light of them.
#pragma once

#include "codegen/migrate/Survey.h"
#include <map>

namespace clang::nntidy::migrate {

class Migration {
public:
  void add(Survey Found);

  /// Keeps the classes that are \p Wanted, and leaves alone those that some use
  /// rules out.
  void decide(llvm::function_ref<bool(const Move &)> Wanted);

  /// Also leaves alone the classes that cannot move without it.
  void leave(const Id &Class, report::Message Reason);

  /// In the order of their places.
  std::vector<const Move *> classes() const;
  std::vector<const Move *> moving() const;

  /// All edits but the `#include` lines.
  std::vector<report::Edit> edits() const;

  /// Leaves alone each class whose keys in the edited code differ.
  void compare(ArrayRef<Keys> After);

private:
  void settle();
  std::optional<report::Message> obstacleInFamily(const Move &Own) const;

  std::map<Id, Move> Moves;
  /// The classes that were seen and not asked for.
  std::map<Id, Move> Others;
  std::multimap<std::pair<Use::Kind, Id>, Use> Uses;
  std::set<std::pair<Id, report::Edit>> Respellings;
  std::map<std::pair<Id, std::string>, Keys> Before;
};

} // namespace clang::nntidy::migrate
