// Finds the part of a file that a dotted key names, and converts nothing else.
#pragma once

#include "../state/text.h"
#include "input.h"

#include <set>

namespace nntidy::detail {

inline bool is_under(const std::string &key, const std::string &outer) {
  return key.starts_with(outer) && key[outer.size()] == '.';
}

/// The children of a dictionary, or those of a list under their indices.
template <typename Node>
using Entries = std::vector<std::pair<std::string, const Node *>>;

/// A `Tree` has `value_of(node)`, and `entries_of(node)`, which gives nothing
/// for a leaf.
template <typename Tree, typename Node> class PartSearch {
public:
  explicit PartSearch(Tree &tree) : tree_(tree) {}

  Value run(const Node &root, const std::string &part) {
    if (auto found = find(root, part))
      return *found;
    refuse(failure_);
  }

private:
  /// Keys may hold dots themselves, so a part can span keys, or end inside one,
  /// and the first key that it starts with may be the wrong one.
  std::optional<Value> find(const Node &node, const std::string &part) {
    if (part.empty())
      return tree_.value_of(node);
    // Nodes may be shared, and each is searched for each ending only once.
    if (!searched_.emplace(&node, part.size()).second)
      return std::nullopt;
    const std::optional<Entries<Node>> entries = tree_.entries_of(node);
    if (!entries)
      return fail(part, c10::str(tree_.value_of(node)));
    for (const auto &[key, child] : *entries) {
      if (key == part)
        return tree_.value_of(*child);
      if (is_under(part, key))
        if (auto found = find(*child, part.substr(key.size() + 1)))
          return found;
    }
    Value::Dict gathered;
    for (const auto &[key, child] : *entries)
      if (is_under(key, part))
        gathered.insert(key.substr(part.size() + 1), tree_.value_of(*child));
    if (!gathered.is_empty())
      return Value(std::move(gathered));
    std::vector<std::string> keys;
    keys.reserve(entries->size());
    for (const auto &[key, child] : *entries)
      keys.push_back(key);
    return fail(part, some_of(keys));
  }

  /// The first failure is the deepest, which says most.
  std::nullopt_t fail(const std::string &part, const std::string &instead) {
    if (failure_.empty())
      failure_ = c10::str("it has no part '", part, "'; it has ", instead, ".");
    return std::nullopt;
  }

  Tree &tree_;
  std::set<std::pair<const Node *, size_t>> searched_;
  std::string failure_;
};

/// The `Tree` of a dictionary that is already a `Value`.
struct DictTree {
  static Value value_of(const Value &node) { return node; }

  static std::optional<Entries<Value>> entries_of(const Value &node) {
    if (node.kind() != Value::Kind::Dict)
      return std::nullopt;
    Entries<Value> entries;
    for (const auto &item : node.as_dict())
      entries.emplace_back(item.key(), &item.value());
    return entries;
  }
};

/// What lies under `part`, or everything if that is empty.
template <typename Tree, typename Node>
Value part_of(Tree tree, const Node &root, const std::string &part) {
  return PartSearch<Tree, Node>(tree).run(root, part);
}

} // namespace nntidy::detail
