// The kinds of member that a `Registry` can walk.
#pragma once

#include <torch/nn/modules/container/any.h>
#include <torch/ordered_dict.h>

#include <array>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

namespace nntidy::detail {

enum class Shape { Leaf, Pointer, Optional, Sequence, Map };

/// What the innermost parts of a member are.
enum class Holds { Nothing, Modules, Tensors, Unsupported };

template <typename T>
constexpr bool is_holder =
    std::is_base_of_v<torch::detail::ModuleHolderIndicator, T>;

template <typename T> constexpr Holds leaf_holds() {
  if constexpr (std::is_same_v<T, torch::Tensor>)
    return Holds::Tensors;
  else if constexpr (is_holder<T> || std::is_same_v<T, torch::nn::AnyModule>)
    return Holds::Modules;
  else if constexpr (std::is_base_of_v<torch::nn::Module, T>)
    return Holds::Unsupported;
  else
    return Holds::Nothing;
}

template <typename T> struct Traits {
  static constexpr Shape shape = Shape::Leaf;
  static constexpr Holds holds = leaf_holds<T>();
};

template <Shape S, typename Part> struct Wraps {
  static constexpr Shape shape = S;
  static constexpr Holds holds = Traits<std::remove_cv_t<Part>>::holds;
};

template <typename T, Holds IfModule> struct PointsTo {
  static constexpr Shape shape = Shape::Pointer;
  static constexpr Holds holds = std::is_convertible_v<T *, torch::nn::Module *>
                                     ? IfModule
                                     : Holds::Nothing;
};

template <typename T>
struct Traits<std::shared_ptr<T>> : PointsTo<T, Holds::Modules> {};
template <typename T, typename D>
struct Traits<std::unique_ptr<T, D>> : PointsTo<T, Holds::Unsupported> {};
template <typename T> struct Traits<T *> : PointsTo<T, Holds::Unsupported> {};
template <typename T>
struct Traits<std::optional<T>> : Wraps<Shape::Optional, T> {};
template <typename T, std::size_t N>
struct Traits<T[N]> : Wraps<Shape::Sequence, T> {};
template <typename T, std::size_t N>
struct Traits<std::array<T, N>> : Wraps<Shape::Sequence, T> {};
template <typename T, typename A>
struct Traits<std::vector<T, A>> : Wraps<Shape::Sequence, T> {};
template <typename T, typename A>
struct Traits<std::deque<T, A>> : Wraps<Shape::Sequence, T> {};
template <typename T, typename A>
struct Traits<std::list<T, A>> : Wraps<Shape::Sequence, T> {};
template <typename K, typename T, typename... Rest>
struct Traits<std::map<K, T, Rest...>> : Wraps<Shape::Map, T> {};
template <typename K, typename T, typename... Rest>
struct Traits<std::unordered_map<K, T, Rest...>> : Wraps<Shape::Map, T> {};
template <typename K, typename T>
struct Traits<torch::OrderedDict<K, T>> : Wraps<Shape::Map, T> {};

template <typename T>
constexpr Holds holds = Traits<std::remove_cv_t<T>>::holds;

template <typename Key> std::string key_text(const Key &key) {
  if constexpr (std::is_integral_v<Key> || std::is_enum_v<Key>)
    return std::to_string(static_cast<long long>(key));
  else
    return std::string(key);
}

/// The keys and values of a map, in an order that is the same in every run.
template <typename Map> auto entries_of(Map &map) {
  if constexpr (requires { map.items(); }) {
    std::vector<std::pair<std::string, decltype(&map.front().value())>> entries;
    entries.reserve(map.size());
    for (auto &item : map)
      entries.emplace_back(key_text(item.key()), &item.value());
    return entries;
  } else {
    std::vector<std::pair<std::string, decltype(&map.begin()->second)>> entries;
    entries.reserve(map.size());
    for (auto &[key, value] : map)
      entries.emplace_back(key_text(key), &value);
    if constexpr (requires { map.hash_function(); })
      std::sort(entries.begin(), entries.end());
    return entries;
  }
}

} // namespace nntidy::detail
