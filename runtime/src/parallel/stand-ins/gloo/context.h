// LibTorch holds Gloo, and ships c10d's header for it, but not the five headers
// of Gloo's that it includes. These stand in for them. They declare only what
// c10d's inline code names. nntidy runs none of that code, and the classes that
// it builds hold Gloo's through pointers, so no layout depends on these.
#pragma once

#include <chrono>

namespace gloo {

class Context {
public:
  // NOLINTNEXTLINE(readability-identifier-naming)
  void setTimeout(std::chrono::milliseconds timeout);
};

} // namespace gloo
