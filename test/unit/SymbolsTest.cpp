#include "driver/link/Symbols.h"

#include <gmock/gmock.h>
#include <random>

namespace clang::nntidy::driver {
namespace {

/// Whether the one declaration in \p Header is the one definition in \p Source.
bool matches(StringRef Header, StringRef Source) {
  const std::vector<Symbol> Declared = symbolsIn(Header).Declared;
  const std::vector<Symbol> Defined = symbolsIn(Source).Defined;
  return Declared.size() == 1 && Defined.size() == 1 &&
         Declared[0].Key == Defined[0].Key &&
         Declared[0].Signature == Defined[0].Signature;
}

TEST(Symbols, MatchADefinitionToItsDeclaration) {
  EXPECT_TRUE(matches("void f(const torch::Tensor &, int n = g(1, 2));",
                      "void f(const Tensor &x, int n) {}"));
  EXPECT_TRUE(matches("namespace a { void f(void); }", "void a::f() {}"));
  EXPECT_TRUE(matches("class API Net : public Base<A, B> { public: Net(); };",
                      "Net::Net() : a{1}, b(2) {}"));
  EXPECT_TRUE(matches("struct Net { ~Net(); };", "Net::~Net() = default;"));
  EXPECT_TRUE(matches("struct Net { int operator()(map<A, B> m); };",
                      "int Net::operator()(map<A, B> m) { return 0; }"));
  EXPECT_TRUE(matches("template <class T> struct Net { void f(); };",
                      "template <class T> void Net<T>::f() {}"));
}

TEST(Symbols, TellOverloadsAndClassesApart) {
  EXPECT_FALSE(matches("void f(int);", "void f(int, int) {}"));
  EXPECT_FALSE(matches("void f(int);", "void f(float) {}"));
  EXPECT_FALSE(matches("struct A { void f(); };", "void B::f() {}"));
}

TEST(Symbols, LeaveOutPrivateFunctions) {
  EXPECT_THAT(symbolsIn("static void f() {} namespace { void g() {} }").Defined,
              testing::IsEmpty());
}

TEST(Symbols, FindMain) {
  using enum Symbols::Main;
  EXPECT_EQ(symbolsIn("auto main() -> int {}").HasMain, Always);
  EXPECT_EQ(symbolsIn("#ifdef DEMO\nint main() {}\n#endif").HasMain, UnderIf);
  EXPECT_EQ(symbolsIn("#if 0\nint main() {}\n#endif").HasMain, None);
  EXPECT_EQ(symbolsIn("namespace cli { int main() {} }").HasMain, None);
}

TEST(Symbols, ReadOnAfterAnyStatementsInABody) {
  const std::vector<std::string> Parts{
      "(", ")", "<", ">>", "::", ";", "x ", "operator", ",", "struct ", "{}"};
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int Case = 0; Case < 2000; ++Case) {
    std::string Text;
    for (size_t Count = Random() % 12; Count > 0; --Count)
      Text += Parts[Random() % Parts.size()];
    ASSERT_EQ(symbolsIn(Text).HasMain, Symbols::Main::None) << Text;
    ASSERT_EQ(symbolsIn("void f() {" + Text + "} int main() {}").HasMain,
              Symbols::Main::Always)
        << Text;
  }
}

} // namespace
} // namespace clang::nntidy::driver
