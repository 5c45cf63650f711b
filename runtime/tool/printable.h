#pragma once

#include <c10/util/StringUtil.h>

/// A file's text must not steer the terminal.
inline std::string printable(const std::string &text, bool keep_lines = false) {
  std::string safe;
  for (const unsigned char each : text)
    if (std::iscntrl(each) && !(keep_lines && each == '\n'))
      safe += c10::str("\\x", std::hex, each >> 4, each & 15);
    else
      safe += static_cast<char>(each);
  return safe;
}
