#include "driver/project/Flags.h"

#include <gmock/gmock.h>

namespace clang::nntidy::driver {
namespace {

using testing::ElementsAre;
using Group = IncludeFolder::Group;

Flags parse(const std::vector<std::string> &Command) {
  return Flags::parse(Command, "/no/build");
}

TEST(Flags, SkipsLaunchers) {
  EXPECT_EQ(parse({"/usr/bin/ccache", "g++-12", "a.cpp"}).Compiler, "g++-12");
}

TEST(Flags, ReadsEverySpellingOfAFolder) {
  EXPECT_THAT(parse({"c++", "-isystem=/s", "-I", "../a", "-Ib", "-iquote", "/q",
                     "-idirafter/z"})
                  .Folders,
              ElementsAre(IncludeFolder{Group::Quoted, "/q"},
                          IncludeFolder{Group::Angled, "/no/a"},
                          IncludeFolder{Group::Angled, "/no/build/b"},
                          IncludeFolder{Group::System, "/s"},
                          IncludeFolder{Group::After, "/z"}));
}

TEST(Flags, ReadsMsvcsSpelling) {
  const Flags Read =
      parse({"C:\\VC\\CL.exe", "/nologo", "/DA=1", "-D", "B", "/UC",
             "/I..\\inc", "/external:I", "/s", "/std:c++latest", "/FIpre.h",
             "/clang:-DE", "/MD", "/Fonet.obj", "/Users/net.cpp"});
  EXPECT_THAT(Read.Macros, ElementsAre("-DA=1", "-DB", "-UC", "-DE"));
  EXPECT_THAT(Read.Folders, ElementsAre(IncludeFolder{Group::Angled, "/no/inc"},
                                        IncludeFolder{Group::System, "/s"}));
  EXPECT_THAT(Read.Forced, ElementsAre("pre.h"));
  EXPECT_EQ(Read.Standard, "23");
}

TEST(Flags, TakesNoPathForAnMsvcOption) {
  EXPECT_TRUE(parse({"c++", "/Data/lib.a", "/Include"}).Macros.empty());
}

TEST(Flags, OpensTheListsThatNvccPassesOn) {
  EXPECT_THAT(parse({"nvcc", "-Xcompiler", "-fPIC,-DA", "-Xcompiler=-DB,-O2",
                     "--compiler-options", "-DC -DD"})
                  .Macros,
              ElementsAre("-DA", "-DB", "-DC", "-DD"));
}

TEST(Flags, FolderGivenBothWaysIsSystem) {
  EXPECT_THAT(parse({"c++", "-I/a", "-isystem", "/a", "-I/a"}).Folders,
              ElementsAre(IncludeFolder{Group::System, "/a"}));
}

TEST(Flags, KeepsMacrosInOrder) {
  EXPECT_THAT(parse({"c++", "-DA=x y", "-D", "B", "-Wp,-DC,-UA"}).Macros,
              ElementsAre("-DA=x y", "-DB", "-DC", "-UA"));
  EXPECT_EQ(macroName("-DF(x)=x"), "F");
}

TEST(Flags, TellsForcedHeadersFromPrecompiledOnes) {
  EXPECT_THAT(parse({"c++", "-Xclang", "-include-pch", "-Xclang", "a.pch",
                     "-include", "a.h"})
                  .Forced,
              ElementsAre("a.h"));
}

TEST(Flags, DropsWhatCannotMatter) {
  EXPECT_EQ(parse({"c++", "-std=c++20"}).arguments(),
            parse({"g++", "-std=gnu++2a", "-O3", "-g", "-Werror", "-fPIC",
                   "-march=native", "-fplugin=x.so", "-o", "-Dname.o"})
                .arguments());
}

TEST(Flags, KeepsWhatChangesTheLanguage) {
  EXPECT_THAT(parse({"c++", "-fno-char8_t", "-mavx2", "-flto"}).Language,
              ElementsAre("-fno-char8_t", "-mavx2"));
}

} // namespace
} // namespace clang::nntidy::driver
