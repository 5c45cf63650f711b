// What a write does to whatever its path names already.
#include "support.h"

#include <sys/stat.h>
#include <unistd.h>

namespace destination_test {
using namespace support;
using Destination = Scratch;
namespace fs = std::filesystem;

/// Each public way to write a file.
const std::vector<std::function<void(const fs::path &)>> writers{
    [](const fs::path &path) { nntidy::write_value(Value::Dict(), path); },
    [](const fs::path &path) {
      nntidy::write_state_dict({{"w", torch::ones(1)}}, path);
    },
    [](const fs::path &path) { nntidy::Checkpoint(small_net()).save(path); }};

struct stat status_of(const fs::path &path) {
  struct stat status{};
  EXPECT_EQ(lstat(path.c_str(), &status), 0) << path;
  return status;
}

/// While it lives, a process of root's has the rights of a plain user.
struct PlainUser {
  static constexpr uid_t nobody = 65534;
  const bool was_root = geteuid() == 0 && seteuid(nobody) == 0;
  ~PlainUser() { EXPECT_TRUE(!was_root || seteuid(0) == 0); }
};

TEST_F(Destination, LinksAreWrittenThroughAndStay) {
  fs::create_directories(folder / "deep/er");
  const std::map<std::string, fs::path> links{
      {"near", "a.pt"},          {"absolute", folder / "b.pt"},
      {"chain", "deep/er/next"}, {"deep/er/next", "../c.pt"},
      {"far", "new/d.pt"},       {"folder", "made/here/"},
      {"shortcut", "deep/er"}};
  for (const auto &[link, target] : links)
    fs::create_symlink(target, folder / link);
  const std::map<std::string, std::string> reached{
      {"near", "a.pt"},
      {"absolute", "b.pt"},
      {"chain", "deep/c.pt"},
      {"far", "new/d.pt"},
      {"folder/e.pt", "made/here/e.pt"},
      {"shortcut/../f.pt", "deep/f.pt"},
      {"absent/../g.pt", "g.pt"}};
  // The links dangle in the first round only.
  for (const int round : {1, 2})
    for (const auto &[path, file] : reached) {
      nntidy::write_value(round, folder / path);
      EXPECT_EQ(nntidy::read_value(folder / file).as_int(), round) << path;
    }
  for (const auto &[link, target] : links)
    EXPECT_EQ(fs::read_symlink(folder / link), target);
}

TEST_F(Destination, ScalarsGoThroughALinkToANewFolder) {
  fs::create_symlink("scratch/logs", folder / "logs");
  nntidy::SummaryWriter(folder / "logs").add_scalar("loss", 1, 0);
  EXPECT_TRUE(is_symlink(folder / "logs"));
  EXPECT_FALSE(fs::is_empty(folder / "scratch/logs"));
}

TEST_F(Destination, ALoopOfLinksIsRefused) {
  fs::create_symlink("b", folder / "a");
  fs::create_symlink("a", folder / "b");
  EXPECT_REFUSED(nntidy::write_value(1, folder / "a"), "symbolic links");
  EXPECT_REFUSED(nntidy::SummaryWriter(folder / "a"), "symbolic links");
  EXPECT_TRUE(is_symlink(folder / "a") && is_symlink(folder / "b"));
}

TEST_F(Destination, AReadOnlyFileIsKept) {
  const auto kept = file_with("kept");
  fs::create_symlink(kept, folder / "link.safetensors");
  ASSERT_EQ(chmod(kept.c_str(), 0444), 0);
  for (const auto &write : writers)
    for (const auto &path : {kept, folder / "link.safetensors"})
      EXPECT_REFUSED(write(path), path.string() + "': it is read-only");
  EXPECT_EQ(contents(kept), "kept");
  EXPECT_EQ(status_of(kept).st_mode & ALLPERMS, 0444U);
  EXPECT_EQ(files(), 2);
}

TEST_F(Destination, AFileThatOnlyOthersMayWriteIsKept) {
  fs::permissions(folder, fs::perms::all);
  const PlainUser user;
  if (euidaccess(folder.c_str(), W_OK) != 0)
    GTEST_SKIP() << "only root may enter the temporary folder";
  const auto kept = file_with("kept");
  ASSERT_EQ(chmod(kept.c_str(), 0466), 0);
  EXPECT_REFUSED(nntidy::write_value(1, kept), "read-only to this user");
  EXPECT_EQ(contents(kept), "kept");
}

TEST_F(Destination, APipeOrAFolderIsKept) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0666), 0);
  fs::create_symlink("pipe", folder / "link");
  fs::create_directory(folder / "empty");
  for (const auto &write : writers)
    for (const char *name :
         {"pipe", "link", "empty", "new/", "new/.", "new/../pipe"})
      EXPECT_REFUSED(write(folder / name), "a folder, a pipe or a device");
  EXPECT_TRUE(is_fifo(folder / "pipe") && is_symlink(folder / "link"));
  EXPECT_EQ(files(), 3);
}

TEST_F(Destination, WhatHasTheDraftsNameIsKept) {
  ASSERT_EQ(mkfifo((folder / ".a.pt.partial").c_str(), 0666), 0);
  fs::create_symlink(file_with("kept"), folder / ".b.pt.partial");
  EXPECT_REFUSED(nntidy::write_value(1, folder / "a.pt"), ".a.pt.partial'");
  EXPECT_REFUSED(nntidy::write_value(1, folder / "b.pt"), ".b.pt.partial'");
  EXPECT_EQ(contents(folder / "given"), "kept");
  EXPECT_EQ(files(), 3);
}

TEST_F(Destination, AFileKeepsItsModeAndOwner) {
  const auto path = file_with("");
  // Only root can give a file away.
  std::ignore = chown(path.c_str(), PlainUser::nobody, PlainUser::nobody);
  const struct stat before = status_of(path);
  for (const mode_t mode : {0600, 0666, 0750}) {
    ASSERT_EQ(chmod(path.c_str(), mode), 0);
    nntidy::write_value(mode, path);
    EXPECT_EQ(nntidy::read_value(path).as_int(), mode);
    const struct stat after = status_of(path);
    EXPECT_EQ(after.st_mode & ALLPERMS, mode);
    EXPECT_EQ(after.st_uid, before.st_uid);
    EXPECT_EQ(after.st_gid, before.st_gid);
  }
}

} // namespace destination_test
