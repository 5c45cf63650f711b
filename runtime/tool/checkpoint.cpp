// nntidy-checkpoint: looks into files of tensors.
#include "diff_files.h"
#include "diff_recordings.h"
#include "printable.h"

#include <nntidy/recording.h>

#include <csignal>
#include <iostream>
#include <span>

namespace {

constexpr auto usage = R"(Usage: nntidy-checkpoint inspect FILE [PART]
       nntidy-checkpoint diff [OPTIONS] FILE [PART] -- FILE [PART]
       nntidy-checkpoint diff [OPTIONS] FILE FILE

  inspect  list the keys, dtypes and shapes, and the numbers and text beside them
  diff     list the keys, shapes, dtypes and values that differ; for two
           recordings of a forward pass, name the first layer that differs

  --schema          leave the values unread
  --atol A --rtol R accept a floating-point value within A + R * |expected|; one
                    that is left out is 0. With neither, values must be equal,
                    and in recordings may differ by rounding

FILE is from torch.save, safetensors, torch::save or nntidy; or is an index of
shards, or a model's folder. PART is a key in it, such as "model" or
"optimizer_states.0". The exit code is 0, 1 if the files differ, or 2 on an error,
or if no difference was found but something could not be compared.
)";

using Words = std::span<const std::string>;

Operand operand_of(Words words, bool schema) {
  return {words[0], words.size() > 1 ? words[1] : "", schema};
}

int inspect(Words operand) {
  std::vector<std::pair<std::string, std::string>> rows;
  size_t width = 0, tensors = 0, elements = 0, bytes = 0;
  const Operand file = operand_of(operand, /*schema=*/true);
  file.value.for_each_leaf(
      [&](const std::string &key, const nntidy::Value &leaf) {
        rows.emplace_back(printable(key), printable(c10::str(leaf)));
        width = std::max(width, rows.back().first.size());
        if (leaf.kind() != nntidy::Value::Kind::Tensor)
          return;
        ++tensors;
        elements += leaf.as_tensor().numel();
        bytes += leaf.as_tensor().nbytes();
      });
  for (const auto &[key, text] : rows)
    std::cout << key << std::string(width - key.size() + 2, ' ') << text
              << '\n';
  std::cout << tensors << " tensors, " << elements << " elements, " << bytes
            << " bytes\n";
  return 0;
}

/// Takes `--name=NUMBER` or `--name NUMBER` out of `words`. The last counts.
std::optional<double> take_number(std::vector<std::string> &words,
                                  const std::string &name) {
  std::optional<double> number;
  for (auto word = words.begin(); word != words.end();) {
    if (*word != name && !word->starts_with(name + '=')) {
      ++word;
      continue;
    }
    const bool apart = *word == name && word + 1 != words.end();
    const std::string text =
        apart ? word[1] : word->substr(std::min(word->size(), name.size() + 1));
    char *end = nullptr;
    const double parsed = std::strtod(text.c_str(), &end);
    TORCH_CHECK(!text.empty() && *end == '\0' && std::isfinite(parsed) &&
                    parsed >= 0,
                name, " takes a number that is 0 or more, such as 1e-5, and '",
                text, "' is none.");
    number = parsed;
    word = words.erase(word, word + (apart ? 2 : 1));
  }
  return number;
}

std::optional<Tolerance> take_tolerance(std::vector<std::string> &words) {
  const auto atol = take_number(words, "--atol"),
             rtol = take_number(words, "--rtol");
  if (!atol && !rtol)
    return std::nullopt;
  return Tolerance{atol.value_or(0), rtol.value_or(0)};
}

int compare(Words first_words, Words second_words, bool schema,
            const std::optional<Tolerance> &tolerance) {
  TORCH_CHECK(!schema || !tolerance,
              "--schema compares no values, so it takes no --atol or --rtol.");
  const Operand first = operand_of(first_words, schema),
                second = operand_of(second_words, schema);
  const auto is_recording = nntidy::Recording::is_recording;
  return !schema && (is_recording(first.value) || is_recording(second.value))
             ? diff_recordings(first, second, tolerance)
             : diff_files(first, second, tolerance);
}

int run(std::vector<std::string> words) {
  if (std::ranges::count(words, "--help") || std::ranges::count(words, "-h")) {
    std::cout << usage;
    return 0;
  }
  const bool schema = std::erase(words, "--schema") != 0;
  const auto tolerance = take_tolerance(words);
  const std::string command = words.empty() ? "" : words[0];
  const Words operands = Words(words).subspan(words.empty() ? 0 : 1);
  const auto is_operand = [](Words each) {
    return each.size() == 1 || each.size() == 2;
  };
  const auto divider = std::ranges::find(operands, "--");
  if (command == "inspect" && !tolerance && is_operand(operands))
    return inspect(operands);
  if (command == "diff" && divider == operands.end() && operands.size() == 2)
    return compare(operands.first(1), operands.last(1), schema, tolerance);
  if (command == "diff" && divider != operands.end()) {
    const Words first(operands.begin(), divider),
        second(divider + 1, operands.end());
    if (is_operand(first) && is_operand(second))
      return compare(first, second, schema, tolerance);
  }
  std::cerr << usage;
  return 2;
}

} // namespace

int main(int argc, char **argv) {
  // A closed pipe or a limit on a file's size then fails the write, where it
  // would end the process with no message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int code = run({argv + 1, argv + argc});
    TORCH_CHECK(std::cout.flush(),
                "Cannot write the output: its disk is full, or it was closed.");
    return code;
  } catch (const c10::Error &error) {
    std::cerr << "nntidy-checkpoint: error: " << printable(error.msg(), true)
              << '\n';
  } catch (const std::exception &error) {
    std::cerr << "nntidy-checkpoint: error: " << error.what() << '\n';
  }
  return 2;
}
