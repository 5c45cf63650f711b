// Comparing schemas, and guessing renames.
#include "diff.h"

namespace nntidy {
namespace detail {
namespace {

/// What is left of two keys without the whole components that they end in.
std::pair<std::string, std::string> differing_prefixes(const std::string &from,
                                                       const std::string &to) {
  const std::string a = '.' + from, b = '.' + to;
  size_t common = 0;
  for (size_t n = 1;
       n <= std::min(a.size(), b.size()) && a[a.size() - n] == b[b.size() - n];
       ++n)
    if (a[a.size() - n] == '.')
      common = n - 1;
  return {from.substr(0, from.size() - common),
          to.substr(0, to.size() - common)};
}

/// Each ending of a key that is made of whole components, longest first.
std::vector<std::string> endings_of(const std::string &key) {
  std::vector<std::string> endings{key};
  for (size_t dot = key.find('.'); dot != key.npos && endings.size() < 16;
       dot = key.find('.', dot + 1))
    endings.push_back(key.substr(dot + 1));
  return endings;
}

/// Pairs keys that have a signature in common, the most telling signatures
/// first.
class Pairing {
public:
  void add(bool missing, const std::string &key, const at::Tensor &tensor) {
    const std::string shape = c10::str(tensor.sizes());
    const auto note = [&](int rank, const std::string &text) {
      groups_[{-rank, text + shape}][missing].push_back(key);
    };
    for (const std::string &ending : endings_of(key))
      note(2 + std::ranges::count(ending, '.'), '*' + ending);
    // The same module under another name for its tensor: `norm.gamma`.
    note(1, key.substr(0, key.rfind('.') + 1) + '*');
  }

  std::unordered_map<std::string, std::string> new_names() {
    std::unordered_map<std::string, std::string> names;
    std::unordered_set<std::string> taken;
    for (auto &[signature, sides] : groups_) {
      auto &[from, to] = sides;
      std::erase_if(from, [&](const auto &key) { return names.contains(key); });
      std::erase_if(to, [&](const auto &key) { return taken.contains(key); });
      // Several of a kind on both sides are taken to be in the same order.
      for (size_t i = 0; from.size() == to.size() && i < from.size(); ++i) {
        names[from[i]] = to[i];
        taken.insert(to[i]);
      }
    }
    return names;
  }

private:
  std::map<std::pair<int, std::string>, std::array<std::vector<std::string>, 2>>
      groups_;
};

void print_keys(std::ostream &out, const char *title,
                const std::vector<std::string> &keys) {
  if (!keys.empty())
    out << title << " (" << keys.size() << "):\n";
  for (const std::string &key : keys)
    out << "  " << key << '\n';
}

void print_mismatches(std::ostream &out, const char *title,
                      const std::vector<StateDiff::Mismatch> &mismatches) {
  std::vector<std::string> lines;
  lines.reserve(mismatches.size());
  for (const auto &[key, expected, found] : mismatches)
    lines.push_back(c10::str(key, ": expected ", expected, ", found ", found));
  print_keys(out, title, lines);
}

/// One line for all the keys that a change of prefix would mend.
void print_renames(std::ostream &out,
                   const std::vector<StateDiff::Rename> &renames) {
  std::map<std::pair<std::string, std::string>, size_t> counts;
  for (const auto &[from, to] : renames)
    ++counts[differing_prefixes(from, to)];
  if (!renames.empty())
    out << "Likely renames:\n";
  for (const auto &[from, to] : renames) {
    const auto prefixes = differing_prefixes(from, to);
    const size_t count = std::exchange(counts[prefixes], 0);
    if (count == 1)
      out << "  " << from << " -> " << to << '\n';
    else if (count > 1)
      out << "  " << prefixes.first << "* -> " << prefixes.second << "* ("
          << count << " keys; see nntidy::rename_prefix)\n";
  }
}

} // namespace

std::vector<StateDiff::Rename> guess_renames(const StateDiff &diff,
                                             const StateDict &expected,
                                             const StateDict &found) {
  Pairing pairing;
  for (const std::string &key : diff.missing_keys)
    pairing.add(/*missing=*/true, key, expected[key]);
  for (const std::string &key : diff.unexpected_keys)
    pairing.add(/*missing=*/false, key, found[key]);
  const auto names = pairing.new_names();
  std::vector<StateDiff::Rename> renames;
  for (const std::string &key : diff.unexpected_keys)
    if (const auto name = names.find(key); name != names.end())
      renames.push_back({key, name->second});
  return renames;
}

} // namespace detail

StateDiff diff(const StateDict &expected, const StateDict &found) {
  StateDiff made;
  for (const auto &item : expected) {
    const at::Tensor *other = found.find(item.key());
    if (!other) {
      made.missing_keys.push_back(item.key());
      continue;
    }
    TORCH_CHECK(item->defined() && other->defined(), "The tensor '", item.key(),
                "' is undefined.");
    const bool same_shape = item->sizes() == other->sizes();
    if (!same_shape || item->scalar_type() != other->scalar_type())
      (same_shape ? made.wrong_dtypes : made.wrong_shapes)
          .push_back({item.key(), c10::str(Value(item.value())),
                      c10::str(Value(*other))});
  }
  for (const auto &item : found)
    if (!expected.contains(item.key()))
      made.unexpected_keys.push_back(item.key());
  made.likely_renames = detail::guess_renames(made, expected, found);
  return made;
}

std::ostream &operator<<(std::ostream &out, const StateDiff &diff) {
  detail::print_keys(out, "Missing keys", diff.missing_keys);
  detail::print_keys(out, "Unexpected keys", diff.unexpected_keys);
  detail::print_mismatches(out, "Wrong shapes", diff.wrong_shapes);
  detail::print_mismatches(out, "Wrong dtypes", diff.wrong_dtypes);
  std::vector<std::string> ties;
  ties.reserve(diff.broken_ties.size());
  for (const auto &[first, second] : diff.broken_ties)
    ties.push_back(c10::str(first, " and ", second));
  detail::print_keys(out, "Tied in the model, with different values", ties);
  detail::print_renames(out, diff.likely_renames);
  return out;
}

} // namespace nntidy
