// An event file is a series of checksummed records, each a protocol buffer.
#include "../files/destination.h"
#include "../files/explaining.h"

#include <nntidy/tensorboard.h>

#include <bit>
#include <chrono>
#include <cstring>
#include <unistd.h>

namespace nntidy {
namespace {

template <typename Number> std::string raw_bytes(Number number) {
  return {reinterpret_cast<const char *>(&number), sizeof number};
}

std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7)
    bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string proto_field(int number, int64_t value) {
  return varint(number << 3) + varint(value);
}
std::string proto_field(int number, double value) {
  return varint(number << 3 | 1) + raw_bytes(value);
}
std::string proto_field(int number, float value) {
  return varint(number << 3 | 5) + raw_bytes(value);
}
std::string proto_field(int number, const std::string &value) {
  return varint(number << 3 | 2) + varint(value.size()) + value;
}

/// `bytes`, and their CRC-32C as the format scrambles it.
std::string with_checksum(const std::string &bytes) {
  uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit)
      crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return bytes + raw_bytes<uint32_t>(std::rotr(~crc, 15) + 0xa282ead8);
}

// The numbers of the fields, in TensorBoard's event.proto and summary.proto.
namespace proto {
enum { WallTime = 1, Step, FileVersion, Summary = 5, SessionLog = 7 };
enum { SummaryValue = 1 };
enum { Tag = 1, SimpleValue };
enum { Status = 1 };
constexpr int64_t session_start = 1;
} // namespace proto

} // namespace

SummaryWriter::SummaryWriter(const std::filesystem::path &folder,
                             std::optional<int64_t> purge_step) {
  detail::explaining("create", folder, [&] {
    path_ = detail::follow_links(folder);
    std::filesystem::create_directories(path_);
  });
  // TensorBoard reads a folder's files in the order of their names.
  const auto now = std::chrono::system_clock::now().time_since_epoch() /
                   std::chrono::microseconds(1);
  path_ /= c10::str("events.out.tfevents.", std::to_string(now / 1e6), ".",
                    ::getpid());
  file_.open(path_, std::ios::binary);
  add_event(0, proto_field(proto::FileVersion, std::string("brain.Event:2")));
  if (purge_step)
    add_event(*purge_step,
              proto_field(proto::SessionLog,
                          proto_field(proto::Status, proto::session_start)));
}

void SummaryWriter::add_scalar(const std::string &tag, double value,
                               int64_t step) {
  const auto scalar =
      proto_field(proto::Tag, tag) +
      proto_field(proto::SimpleValue, static_cast<float>(value));
  add_event(step, proto_field(proto::Summary,
                              proto_field(proto::SummaryValue, scalar)));
}

void SummaryWriter::add_event(int64_t step, const std::string &payload) {
  const std::chrono::duration<double> now =
      std::chrono::system_clock::now().time_since_epoch();
  const std::string event = proto_field(proto::WallTime, now.count()) +
                            proto_field(proto::Step, step) + payload;
  file_ << with_checksum(raw_bytes<uint64_t>(event.size()))
        << with_checksum(event) << std::flush;
  TORCH_CHECK(file_.good(), "Cannot write '", path_.string(),
              "': ", std::strerror(errno), ".");
}

} // namespace nntidy
