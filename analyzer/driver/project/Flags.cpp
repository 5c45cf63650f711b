#include "driver/project/Flags.h"

#include "api/NameSwitch.h"
#include "driver/Paths.h"
#include "driver/project/Msvc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace clang::nntidy::driver {

using Group = IncludeFolder::Group;

constexpr StringRef HeavyLibraries[] = {
    "opencv2/", "Eigen/",          "eigen3/",   "unsupported/Eigen/",
    "boost/",   "nlohmann/",       "absl/",     "spdlog/",
    "fmt/",     "pybind11/",       "matplot/",  "gtest/",
    "gmock/",   "catch2/",         "yaml-cpp/", "png++/",
    "pcl/",     "google/protobuf/"};

bool namesHeavyLibrary(StringRef Spelling) {
  return llvm::any_of(HeavyLibraries, [&](StringRef Prefix) {
    return Spelling.starts_with(Prefix);
  });
}

StringRef macroName(StringRef Option) {
  return Option.drop_front(2).take_until(
      [](char C) { return C == '=' || C == '('; });
}

void Flags::addFolder(Group Kind, std::string Path) {
  const auto Known = llvm::find_if(Folders, [&](const IncludeFolder &Folder) {
    return Folder.Path == Path &&
           (Folder.Kind != Group::Quoted || Kind == Group::Quoted);
  });
  // As in the compilers, a folder that is given both ways is a system folder.
  if (Known != Folders.end()) {
    if (Kind <= Known->Kind || Kind == Group::After || Kind < Group::System)
      return;
    Folders.erase(Known);
  }
  Folders.insert(llvm::find_if(Folders,
                               [&](const IncludeFolder &Folder) {
                                 return Folder.Kind > Kind;
                               }),
                 {Kind, std::move(Path)});
}

StringRef Flags::folderWith(StringRef Header) const {
  for (const IncludeFolder &Folder : Folders)
    if (llvm::sys::fs::exists(Folder.Path + "/" + Header))
      return Folder.Path;
  return "";
}

/// \p Command without the options that only pass others on, and with the
/// contents of its response files.
static SmallVector<const char *> flatten(ArrayRef<std::string> Command,
                                         StringRef Directory,
                                         llvm::BumpPtrAllocator &Memory) {
  llvm::StringSaver Saved(Memory);
  SmallVector<const char *> Words;
  // What a StringSaver keeps ends in a null.
  const auto Add = [&](const Twine &Word) {
    Words.push_back(Saved.save(Word).begin());
  };
  for (size_t I = 0; I < Command.size(); ++I) {
    StringRef Word = Command[I];
    if (Word == "-Xclang" || Word == "-Xpreprocessor")
      continue;
    if ((Word == "--options-file" || Word == "-optf") &&
        I + 1 < Command.size()) {
      Add("@" + Command[++I]);
    } else if (Word.consume_front("-Wp,")) {
      for (const StringRef Part : llvm::split(Word, ','))
        Add(Part);
    } else if (Word.consume_front("-Xcompiler") ||
               Word.consume_front("--compiler-options")) {
      if (!Word.consume_front("=") && I + 1 < Command.size())
        Word = Command[++I];
      SmallVector<StringRef> Parts;
      llvm::SplitString(Word, Parts, ", \"");
      llvm::for_each(Parts, Add);
    } else {
      Add(Word);
    }
  }
  const bool IsMsvc = isMsvcCommand(Command);
  // A response file that cannot be read stays as a word.
  llvm::consumeError(llvm::cl::ExpansionContext(
                         Memory, IsMsvc ? llvm::cl::TokenizeWindowsCommandLine
                                        : llvm::cl::TokenizeGNUCommandLine)
                         .setCurrentDir(Directory)
                         .expandResponseFiles(Words));
  if (IsMsvc)
    llvm::for_each(fromMsvc(std::exchange(Words, {})), Add);
  return Words;
}

static bool isLauncher(StringRef Program) {
  return llvm::is_contained(
      {"ccache", "sccache", "distcc", "icecc", "buildcache"},
      llvm::sys::path::filename(Program));
}

static bool changesLanguage(StringRef Option) {
  if (Option.consume_front("-m"))
    return Option.starts_with("avx") || Option.starts_with("sse") ||
           llvm::is_contained({"ssse3", "fma", "f16c", "bmi", "bmi2", "popcnt"},
                              Option);
  if (!Option.consume_front("-f"))
    return false;
  Option.consume_front("no-");
  return llvm::is_contained({"char8_t", "signed-char", "unsigned-char",
                             "ms-extensions", "operator-names",
                             "access-control"},
                            Option);
}

static std::string standardYear(StringRef Name) {
  const StringRef Year = Name.split("++").second;
  return api::NameSwitch<StringRef>(Year)
      .Case("1y", "14")
      .Case("1z", "17")
      .Case("2a", "20")
      .Case("2b", "23")
      .Case("2c", "26")
      .Default(Year)
      .str();
}

Flags Flags::parse(ArrayRef<std::string> Command, StringRef Directory) {
  llvm::BumpPtrAllocator Memory;
  const SmallVector<const char *> Words = flatten(Command, Directory, Memory);
  Flags Result;
  size_t I = 0;
  while (I < Words.size() && isLauncher(Words[I]))
    ++I;
  if (I < Words.size() && !StringRef(Words[I]).starts_with("-")) {
    const StringRef Program = Words[I++];
    Result.Compiler = Program.contains('/') && !Program.starts_with("/")
                          ? (Directory + "/" + Program).str()
                          : Program.str();
  }

  StringRef Value;
  // Matches `-Xvalue`, `-X=value` and `-X value`.
  const auto Is = [&](std::initializer_list<StringRef> Names) {
    for (const StringRef Name : Names) {
      Value = Words[I];
      if (!Value.consume_front(Name) || Value.starts_with("-"))
        continue;
      if (!Value.consume_front("=") && Value.empty() && I + 1 < Words.size())
        Value = Words[++I];
      return !Value.empty();
    }
    return false;
  };
  // nvcc takes several values at once.
  const auto Listed = [&] {
    SmallVector<StringRef, 1> Values;
    const bool Splits = llvm::sys::path::filename(Result.Compiler) == "nvcc" &&
                        Value.find_first_of("(\"\\") == StringRef::npos;
    Value.split(Values, ',', Splits ? -1 : 0, /*KeepEmpty=*/false);
    return Values;
  };
  const auto Path = [&] { return canonical(Value, Directory); };
  for (; I < Words.size(); ++I) {
    const StringRef Word = Words[I];
    if (Word == "-o" && I + 1 < Words.size())
      Result.Targets = {
          (Directory + "/" + StringRef(Words[++I]).split(".dir/").first).str()};
    else if (Word == "-MF" || Word == "-MT" || Word == "-MQ" ||
             Word == "-include-pch" || Word == "-Xlinker")
      ++I;
    // CMake's module maps exist only after a build, and hold nothing of use.
    else if (Word.starts_with("@") && !Word.ends_with(".modmap"))
      Result.MissingResponseFile = Word.drop_front();
    else if (Is({"-I", "--include-directory", "--include-path"}))
      for (const StringRef Folder : Listed())
        Result.addFolder(Group::Angled, canonical(Folder, Directory));
    else if (Is({"-isystem", "-cxx-isystem", "--system-include"}))
      Result.addFolder(Group::System, Path());
    else if (Is({"-iquote"}))
      Result.addFolder(Group::Quoted, Path());
    else if (Is({"-idirafter"}))
      Result.addFolder(Group::After, Path());
    else if (Is({"-D", "--define-macro"}))
      for (const StringRef Macro : Listed())
        Result.Macros.push_back(("-D" + Macro).str());
    else if (Is({"-U", "--undefine-macro"}))
      Result.Macros.push_back(("-U" + Value).str());
    else if (Is({"-include", "--include", "--pre-include", "-imacros"}))
      Result.Forced.push_back(llvm::sys::fs::exists(Path()) ? Path()
                                                            : Value.str());
    else if (Word.starts_with("-stdlib=") || Word == "-nostdinc" ||
             Word == "-nostdinc++" || Word == "-m32")
      Result.Toolchain.push_back(Word.str());
    else if (Is({"-std", "--std"}))
      Result.Standard = standardYear(Value);
    else if (Is({"--sysroot", "-isysroot"}))
      Result.Toolchain.push_back("--sysroot=" + Path());
    else if (Is({"--gcc-toolchain"}))
      Result.Toolchain.push_back("--gcc-toolchain=" + Path());
    else if (Is({"--gcc-install-dir"}))
      Result.Toolchain.push_back("--gcc-install-dir=" + Path());
    else if (Is({"--target", "-target"}))
      Result.Toolchain.push_back(("--target=" + Value).str());
    else if (changesLanguage(Word))
      Result.Language.push_back(Word.str());
  }
  return Result;
}

std::vector<std::string> Flags::arguments() const {
  // The GNU dialect accepts all that the strict one does, once these two macros
  // are gone, so both can share a precompiled header.
  std::vector<std::string> Arguments{
      "clang++",
      "--no-default-config",
      "-fsyntax-only",
      "-x",
      "c++",
      "-std=gnu++" + Standard,
      "-Ulinux",
      "-Uunix",
      "-nostdinc",
      "-Wno-everything",
      "-ferror-limit=0",
      "-fno-spell-checking",
      "-fdeclspec",
      "--system-header-prefix=torch/python.h",
      "--system-header-prefix=torch/csrc/utils/pybind.h"};
  for (const std::string &Option : Toolchain)
    if (StringRef(Option).starts_with("--target=") || Option == "-m32")
      Arguments.push_back(Option);
  for (const StringRef Prefix : HeavyLibraries)
    Arguments.push_back(("--system-header-prefix=" + Prefix).str());
  for (const std::string &Spelling : OwnHeaders)
    Arguments.push_back("--no-system-header-prefix=" + Spelling);
  llvm::append_range(Arguments, Language);
  llvm::append_range(Arguments, Macros);
  static constexpr const char *Options[] = {"-iquote", "-I", "-isystem",
                                            "-isystem", "-idirafter"};
  for (const IncludeFolder &Folder : Folders)
    Arguments.insert(Arguments.end(),
                     {Options[static_cast<int>(Folder.Kind)], Folder.Path});
  for (const std::string &Header : Forced)
    Arguments.insert(Arguments.end(), {"-include", Header});
  return Arguments;
}

} // namespace clang::nntidy::driver
