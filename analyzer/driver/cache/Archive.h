// The binary form of what workers send and caches keep. A struct takes part by
// passing its members to the archive in `fields()`. The form is private to one
// build of nntidy; nothing in it needs to outlive an upgrade.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <optional>
#include <string>
#include <vector>

namespace clang::nntidy::driver {

using Hash = uint64_t;

inline Hash hashOf(StringRef Bytes) { return llvm::xxh3_64bits(Bytes); }

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class ArchiveWriter {
public:
  template <typename... Ts> void operator()(const Ts &...Values) {
    (put(Values), ...);
  }

  std::string Bytes;

private:
  template <Plain T> void put(const T &Value) {
    Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
  }
  void put(const std::string &Text) {
    put(Text.size());
    Bytes += Text;
  }
  template <typename T> void put(const std::vector<T> &Values) {
    put(Values.size());
    for (const T &Value : Values)
      put(Value);
  }
  template <typename T>
    requires(!Plain<T>)
  void put(const T &Value) {
    const_cast<T &>(Value).fields(*this);
  }
};

class ArchiveReader {
public:
  explicit ArchiveReader(StringRef Bytes) : Rest(Bytes) {}

  template <typename... Ts> void operator()(Ts &...Values) {
    (get(Values), ...);
  }

  bool finished() const { return Intact && Rest.empty(); }

private:
  StringRef take(size_t Size) {
    Intact &= Size <= Rest.size();
    const StringRef Taken = Intact ? Rest.take_front(Size) : StringRef();
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }
  template <Plain T> void get(T &Value) {
    const StringRef Taken = take(sizeof Value);
    std::copy(Taken.begin(), Taken.end(), reinterpret_cast<char *>(&Value));
  }
  void get(std::string &Text) {
    size_t Size = 0;
    get(Size);
    Text = take(Size);
  }
  template <typename T> void get(std::vector<T> &Values) {
    size_t Size = 0;
    get(Size);
    Intact &= Size <= Rest.size();
    Values.resize(Intact ? Size : 0);
    for (T &Value : Values)
      get(Value);
  }
  template <typename T>
    requires(!Plain<T>)
  void get(T &Value) {
    Value.fields(*this);
  }

  StringRef Rest;
  bool Intact = true;
};

/// One hash of all \p Values, in which their boundaries count.
template <typename... Ts> Hash hashAll(const Ts &...Values) {
  ArchiveWriter Out;
  Out(Values...);
  return hashOf(Out.Bytes);
}

/// \p Value, followed by a checksum.
template <typename T> std::string serialize(const T &Value) {
  ArchiveWriter Out;
  Out(Value);
  Out(hashOf(Out.Bytes));
  return std::move(Out.Bytes);
}

/// Nothing if \p Bytes are damaged or cut short.
template <typename T> std::optional<T> deserialize(StringRef Bytes) {
  if (Bytes.size() < sizeof(Hash))
    return std::nullopt;
  const StringRef Body = Bytes.drop_back(sizeof(Hash));
  Hash Checksum = 0;
  ArchiveReader(Bytes.take_back(sizeof(Hash)))(Checksum);
  if (Checksum != hashOf(Body))
    return std::nullopt;
  T Value;
  ArchiveReader In(Body);
  In(Value);
  return In.finished() ? std::optional(std::move(Value)) : std::nullopt;
}

} // namespace clang::nntidy::driver
