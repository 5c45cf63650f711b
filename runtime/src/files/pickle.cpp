#include "pickle.h"
#include "input.h"

#include <unordered_map>

namespace nntidy::detail {
namespace {

class Unpickler {
public:
  explicit Unpickler(std::string_view bytes) : bytes_(bytes, "pickle") {}

  Pickle run() && {
    for (size_t count = 0; !made_.root; ++count) {
      if (count == max_instructions)
        past_limit(max_instructions, " pickle instructions");
      execute(bytes_.take<Opcode>());
    }
    return std::move(made_);
  }

private:
  using Kind = Pickled::Kind;
  using Items = std::vector<const Pickled *>;

  Pickled *make(Pickled node) {
    return &made_.nodes.emplace_back(std::move(node));
  }
  void push(Pickled node) { stack_.push_back(make(std::move(node))); }
  void push_integer(int64_t number) {
    push({.kind = Kind::Int, .integer = number});
  }
  void push_tuple(Items items) {
    push({.kind = Kind::List, .is_tuple = true, .items = std::move(items)});
  }
  void push_other(std::string_view type) {
    push({.kind = Kind::Other, .text = type});
  }

  template <typename Size> std::string_view sized() {
    return bytes_.take(bytes_.take<Size>());
  }
  template <typename Size> void push_string() {
    push({.kind = Kind::String, .text = sized<Size>()});
  }
  template <typename Size> void push_bytes() {
    sized<Size>();
    push_other("bytes");
  }

  void push_long(std::string_view digits) {
    if (digits.size() > sizeof(int64_t))
      return push_other("an int of more than 64 bits");
    int64_t number = digits.empty() || !(digits.back() & 0x80) ? 0 : -1;
    digits.copy(reinterpret_cast<char *>(&number), digits.size());
    push_integer(number);
  }

  const Pickled *line() {
    const auto text = bytes_.take(bytes_.rest().find('\n'));
    bytes_.take(1);
    return make({.kind = Kind::String, .text = text});
  }

  void require(size_t count) const {
    if (stack_.size() < count + (marks_.empty() ? 0 : marks_.back()))
      damaged("its pickle takes more values than it has made");
  }

  Pickled &top() {
    require(1);
    return *stack_.back();
  }

  Items pop(size_t count) {
    require(count);
    Items items(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Items pop_to_mark() {
    if (marks_.empty())
      damaged("its pickle closes a list that it never opened");
    Items items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  void extend(const Items &items) {
    Pickled &target = top();
    if (target.kind != Kind::List && target.kind != Kind::Dict &&
        target.kind != Kind::Call && target.kind != Kind::Other)
      damaged("its pickle adds to something that is not a container");
    target.items.insert(target.items.end(), items.begin(), items.end());
  }

  void call(size_t operands) {
    const Items items = pop(operands);
    push({.kind = Kind::Call, .callee = items[0], .argument = items[1]});
  }

  void recall(uint32_t index) {
    const auto found = memo_.find(index);
    if (found == memo_.end())
      damaged("its pickle refers to a value that it never made");
    stack_.push_back(found->second);
  }

  void remember(uint32_t index) { memo_.insert_or_assign(index, &top()); }

  void execute(Opcode code) {
    using enum Opcode;
    // clang-format off
    switch (code) {
    case Proto: bytes_.take(1); return;
    case Frame: bytes_.take(8); return;
    case Stop: made_.root = &top(); return;
    case Mark: return marks_.push_back(stack_.size());
    case Pop: pop(1); return;
    case PopMark: pop_to_mark(); return;

    case None: return push({});
    case NewTrue: case NewFalse: return push({.kind = Kind::Bool, .integer = code == NewTrue});
    case BinInt1: return push_integer(bytes_.take<uint8_t>());
    case BinInt2: return push_integer(bytes_.take<uint16_t>());
    case BinInt: return push_integer(bytes_.take<int32_t>());
    case Long1: return push_long(sized<uint8_t>());
    case Long4: return push_long(sized<uint32_t>());
    case BinFloat:
      return push({.kind = Kind::Float,
                   .real = std::bit_cast<double>(__builtin_bswap64(bytes_.take<uint64_t>()))});
    case ShortBinUnicode: case ShortBinString: return push_string<uint8_t>();
    case BinUnicode: case BinString: return push_string<uint32_t>();
    case BinUnicode8: return push_string<uint64_t>();
    case ShortBinBytes: return push_bytes<uint8_t>();
    case BinBytes: return push_bytes<uint32_t>();
    case BinBytes8: case ByteArray8: return push_bytes<uint64_t>();

    case EmptyList: return push({.kind = Kind::List});
    case EmptyTuple: return push_tuple({});
    case Tuple: return push_tuple(pop_to_mark());
    case Tuple1: return push_tuple(pop(1));
    case Tuple2: return push_tuple(pop(2));
    case Tuple3: return push_tuple(pop(3));
    case EmptyDict: return push({.kind = Kind::Dict});
    case EmptySet: return push_other("set");
    case FrozenSet: pop_to_mark(); return push_other("frozenset");
    case Append: return extend(pop(1));
    case SetItem: return extend(pop(2));
    case Appends: case SetItems: case AddItems: return extend(pop_to_mark());

    case Global: return push({.kind = Kind::Global, .items = {line(), line()}});
    case StackGlobal: return push({.kind = Kind::Global, .items = pop(2)});
    case Reduce: case NewObj: return call(2);
    case NewObjEx: return call(3);
    case Build: { const Pickled *state = pop(1)[0]; top().state = state; return; }
    case BinPersId: return push({.kind = Kind::Persistent, .argument = pop(1)[0]});

    case BinPut: return remember(bytes_.take<uint8_t>());
    case LongBinPut: return remember(bytes_.take<uint32_t>());
    case Memoize: return remember(memo_.size());
    case BinGet: return recall(bytes_.take<uint8_t>());
    case LongBinGet: return recall(bytes_.take<uint32_t>());
    }
    // clang-format on
    refuse("its pickle has the instruction ", static_cast<int>(code),
           ", so it is damaged or older than protocol 2. Save it again with "
           "torch.save's defaults.");
  }

  Cursor bytes_;
  Pickle made_;
  std::vector<Pickled *> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint32_t, Pickled *> memo_;
};

} // namespace

Pickle unpickle(std::string_view bytes) { return Unpickler(bytes).run(); }

} // namespace nntidy::detail
