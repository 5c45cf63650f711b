// The container of a `.pt` file. LibTorch's own reader checks no checksum, and
// allocates whatever size a record claims.
#pragma once

#include "storages.h"

#include <unordered_map>

namespace nntidy::detail {

class Zip {
public:
  explicit Zip(const Input &input);

  /// Records are named without the folder that they all lie in.
  bool has(const std::string &name) const { return records_.contains(name); }
  Extent locate(const std::string &name) const;
  std::string read(const std::string &name) const;

private:
  struct Record {
    /// Its offset is that of the record's own header.
    Extent extent;
    bool stored = false;
  };

  void add_record(Cursor &directory);

  const Input &input_;
  std::unordered_map<std::string, Record> records_;
};

} // namespace nntidy::detail
