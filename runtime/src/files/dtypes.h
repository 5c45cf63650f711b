// What each format calls a dtype.
#pragma once

#include <c10/core/ScalarType.h>
#include <nntidy/value.h>

#include <algorithm>
#include <string_view>

namespace nntidy::detail {

struct Dtype {
  c10::ScalarType type;
  std::string_view python;
  /// Its class in a `.pt` file. The newer dtypes have none, and are saved as
  /// bytes.
  std::string_view storage;
  std::string_view safetensors;
};

inline constexpr Dtype dtypes[] = {
    {c10::kFloat, "float32", "FloatStorage", "F32"},
    {c10::kDouble, "float64", "DoubleStorage", "F64"},
    {c10::kHalf, "float16", "HalfStorage", "F16"},
    {c10::kBFloat16, "bfloat16", "BFloat16Storage", "BF16"},
    {c10::kLong, "int64", "LongStorage", "I64"},
    {c10::kInt, "int32", "IntStorage", "I32"},
    {c10::kShort, "int16", "ShortStorage", "I16"},
    {c10::kChar, "int8", "CharStorage", "I8"},
    {c10::kByte, "uint8", "ByteStorage", "U8"},
    {c10::kBool, "bool", "BoolStorage", "BOOL"},
    {c10::kComplexFloat, "complex64", "ComplexFloatStorage", "C64"},
    {c10::kComplexDouble, "complex128", "ComplexDoubleStorage", ""},
    {c10::kUInt16, "uint16", "", "U16"},
    {c10::kUInt32, "uint32", "", "U32"},
    {c10::kUInt64, "uint64", "", "U64"},
    {c10::kFloat8_e4m3fn, "float8_e4m3fn", "", "F8_E4M3"},
    {c10::kFloat8_e5m2, "float8_e5m2", "", "F8_E5M2"},
};

/// The dtype whose `column` is `wanted`, or null.
template <typename T>
const Dtype *find_dtype(T Dtype::*column,
                        const std::type_identity_t<T> &wanted) {
  if constexpr (std::is_same_v<T, std::string_view>)
    if (wanted.empty())
      return nullptr;
  const Dtype *found = std::ranges::find(dtypes, wanted, column);
  return found == std::end(dtypes) ? nullptr : found;
}

inline constexpr std::string_view unknown_dtype_prefix = "tensor of ";

/// Stands for a tensor whose dtype is not in the table.
inline Value unknown_tensor(const std::string &dtype) {
  return Value::Object{std::string(unknown_dtype_prefix) + dtype};
}

/// The dtype of an `unknown_tensor`, and nothing for any other value.
inline std::optional<std::string> unknown_dtype_of(const Value &value) {
  if (value.kind() != Value::Kind::Object ||
      !value.as_object().type.starts_with(unknown_dtype_prefix))
    return std::nullopt;
  return value.as_object().type.substr(unknown_dtype_prefix.size());
}

} // namespace nntidy::detail
