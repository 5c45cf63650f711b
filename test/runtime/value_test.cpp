// The types of a dictionary's keys, and the forms of values.
#include "support.h"

namespace value_test {
using namespace support;
using Values = Scratch;

/// As they come back from a file, with text in quotes.
std::vector<std::string> keys_read_back(const Value &dict) {
  std::vector<std::string> keys;
  for (const auto &[key, value] :
       nntidy::from_bytes(nntidy::to_bytes(dict)).items())
    keys.push_back(c10::str(key));
  return keys;
}

TEST_F(Values, KeysKeepTheirTypesAndAreLookedUpAsText) {
  const Value dict = Value::from_items(
      {{-3, "a"}, {"4", "b"}, {0.5, "c"}, {true, "d"}, {Value(), "e"}});
  EXPECT_THAT(keys_read_back(dict),
              ElementsAre("-3", "\"4\"", "0.5", "True", "None"));
  EXPECT_THAT(dict.as_dict().keys(),
              ElementsAre("-3", "4", "0.5", "True", "None"));
  EXPECT_EQ(dict["-3"].as_string(), "a");
  EXPECT_EQ(keys_read_back(Value::from_items(dict.items())),
            keys_read_back(dict));
  EXPECT_THAT(keys_read_back(Value::Dict{{"0", dict["-3"]}}),
              ElementsAre("\"0\""));
}

TEST_F(Values, KeysKeepTheirTypesThroughEdits) {
  Value::Dict dict =
      Value::from_items({{0, "a"}, {1, "b"}, {"2", "c"}}).as_dict();
  dict.erase("0");
  dict["1"] = "changed";
  dict["2"] = dict["1"];
  for (const char *key : {"3", "03", "name"})
    dict.insert(key, Value());
  EXPECT_THAT(keys_read_back(dict),
              ElementsAre("1", "\"2\"", "3", "\"03\"", "\"name\""));
}

TEST_F(Values, RefusesKeysThatWouldChange) {
  EXPECT_REFUSED(Value::from_items({{0, 1}, {"0", 2}}), "the key '0' twice");
  EXPECT_REFUSED(Value::from_items({{1, 1}, {true, 2}}), "'True' twice");
  EXPECT_REFUSED(Value::from_items({{Value::List(2), 1}}),
                 "one is a list of 2");

  Value::Dict edited = Value::from_items({{0, 1}, {true, 2}}).as_dict();
  edited.insert("1", 3);
  EXPECT_REFUSED(nntidy::to_bytes(edited), "the key '1' equals one before it");
}

TEST_F(Values, SafetensorsTakesANumberedKeyAsText) {
  const auto path = folder / "a.safetensors";
  nntidy::write_value(Value::from_items({{0, torch::ones(1)}}), path);
  EXPECT_THAT(keys_read_back(nntidy::read_value(path)), ElementsAre("\"0\""));
}

TEST_F(Values, AUsersKeyDescriptionGivesNoTypes) {
  Value::Dict dict(std::string("Setting (float rate)"));
  dict.insert("rate", 0.1);
  EXPECT_THAT(keys_read_back(dict), ElementsAre("\"rate\""));
}

TEST_F(Values, AFormMustFitItsValue) {
  const Value betas = Value::List{0.9, 0.999};
  const auto bytes = nntidy::to_bytes(betas.with_form(Value::Form::Tuple));
  EXPECT_EQ(nntidy::from_bytes(bytes).form(), Value::Form::Tuple);
  EXPECT_REFUSED(betas.with_form(Value::Form::Size), "Expected an integer");
  EXPECT_REFUSED(betas.with_form(Value::Form::Device), "Expected text");
  EXPECT_REFUSED(
      nntidy::to_bytes(Value("torch.save").with_form(Value::Form::Dtype)),
      "'torch.save' is none");
}

} // namespace value_test
