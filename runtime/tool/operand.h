#pragma once

#include <nntidy/files.h>

/// A `FILE [PART]` of the command line, and what is in it.
struct Operand {
  Operand(std::string file, std::string key, bool schema)
      : path(std::move(file)), part(std::move(key)), schema(schema),
        value(schema ? nntidy::read_schema(path, part)
                     : nntidy::read_value(path, part)) {}

  std::string path, part;
  /// The tensors' elements are left unread.
  bool schema;
  nntidy::Value value;
};
