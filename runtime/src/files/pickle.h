// Python's pickle format, as data. A call is recorded and never made.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

namespace nntidy::detail {

/// The instructions of protocols 2 to 5, by the names that Python's
/// `pickletools` prints.
enum class Opcode : uint8_t {
  Mark = '(',
  EmptyTuple = ')',
  Stop = '.',
  Pop = '0',
  PopMark = '1',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  BinFloat = 'G',
  BinInt = 'J',
  BinInt1 = 'K',
  BinInt2 = 'M',
  None = 'N',
  BinPersId = 'Q',
  Reduce = 'R',
  BinString = 'T',
  ShortBinString = 'U',
  BinUnicode = 'X',
  EmptyList = ']',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Appends = 'e',
  BinGet = 'h',
  LongBinGet = 'j',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  SetItems = 'u',
  EmptyDict = '}',
  Proto = 0x80,
  NewObj,
  Tuple1 = 0x85,
  Tuple2,
  Tuple3,
  NewTrue,
  NewFalse,
  Long1,
  Long4,
  ShortBinUnicode,
  BinUnicode8,
  BinBytes8,
  EmptySet,
  AddItems,
  FrozenSet,
  NewObjEx,
  StackGlobal,
  Memoize,
  Frame,
  ByteArray8,
};

/// One Python object. Nodes may share their parts, and form cycles.
struct Pickled {
  enum class Kind {
    None,
    Bool,
    Int,
    Float,
    String,
    List,       ///< Or a tuple.
    Dict,       ///< Its items are keys and values in turn.
    Global,     ///< Its items are the module's name and its own.
    Call,       ///< Its items are whatever was put into the result.
    Persistent, ///< Its argument names a storage.
    Other,      ///< Its text is the name of its type.
  };

  Kind kind = Kind::None;
  bool is_tuple = false;
  int64_t integer = 0;
  double real = 0;
  std::string_view text = {};
  std::vector<const Pickled *> items = {};
  const Pickled *callee = nullptr, *argument = nullptr, *state = nullptr;
};

/// The nodes refer to the bytes, which must outlive them.
struct Pickle {
  std::deque<Pickled> nodes;
  const Pickled *root = nullptr;
};

Pickle unpickle(std::string_view bytes);

} // namespace nntidy::detail
