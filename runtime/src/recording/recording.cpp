// A recording as a `Value`, and back.
#include "../files/dtypes.h"

#include <nntidy/recording.h>

namespace nntidy {
namespace {

constexpr auto recording_format = "nntidy-recording";

size_t tensor_id(const Value &value, const Recording &recording) {
  const int64_t id = value.as_int();
  TORCH_CHECK(id >= 0 && std::cmp_less(id, recording.tensors.size()),
              "It refers to tensor ", id, ", and has ",
              recording.tensors.size(), ".");
  return id;
}

} // namespace

bool Recording::is_recording(const Value &value) {
  const Value *format = value.find("format");
  return format && format->kind() == Value::Kind::String &&
         format->as_string() == recording_format;
}

Recording Recording::from_value(const Value &value) {
  TORCH_CHECK(is_recording(value),
              "It is not from nntidy::record or nntidy_record.py.");
  const int64_t found = value["version"].as_int();
  TORCH_CHECK(found >= 1 && found <= version, "Its format has version ", found,
              ", and this nntidy reads up to ", version, ". Upgrade nntidy.");
  Recording made;
  const auto ids = [&](const Value &list) {
    Ids all;
    for (const Value &id : list.as_list())
      all.push_back(tensor_id(id, made));
    return all;
  };
  made.hooked = value["hooked"].as_bool();
  for (const Value &tensor : value["tensors"].as_list())
    made.tensors.push_back(tensor.is_none() || detail::unknown_dtype_of(tensor)
                               ? at::Tensor()
                               : tensor.as_tensor());
  for (const Value &call : value["layers"].as_list())
    made.layers.push_back({call["key"].as_string(), call["type"].as_string(),
                           ids(call["inputs"]), ids(call["outputs"]),
                           made.hooked ? Ids() : ids(call["operands"])});
  made.outputs = ids(value["outputs"]);
  if (!value["error"].is_none())
    made.error = value["error"].as_string();
  if (made.hooked)
    return made;
  for (const Value &step : value["steps"].as_list())
    made.steps.push_back(
        {step["op"].as_string(), ids(step["inputs"]), ids(step["outputs"])});
  for (const Value &weight : value["weights"].as_list())
    made.weights.push_back({weight["key"].as_string(),
                            tensor_id(weight["tensor"], made),
                            weight["is_parameter"].as_bool()});
  return made;
}

Value Recording::to_value() const {
  Value::List all_layers, all_steps, all_weights;
  for (const Call &call : layers)
    all_layers.emplace_back(Value::Dict{{"key", call.key},
                                        {"type", call.type},
                                        {"inputs", call.inputs},
                                        {"outputs", call.outputs},
                                        {"operands", call.operands}});
  for (const Step &step : steps)
    all_steps.emplace_back(Value::Dict{
        {"op", step.op}, {"inputs", step.inputs}, {"outputs", step.outputs}});
  for (const Weight &weight : weights)
    all_weights.emplace_back(
        Value::Dict{{"key", weight.key},
                    {"tensor", weight.tensor},
                    {"is_parameter", weight.is_parameter}});
  return Value::Dict{{"format", recording_format},
                     {"version", version},
                     {"hooked", hooked},
                     {"tensors", tensors},
                     {"layers", all_layers},
                     {"outputs", outputs},
                     {"error", error ? Value(*error) : Value()},
                     {"steps", all_steps},
                     {"weights", all_weights}};
}

} // namespace nntidy
