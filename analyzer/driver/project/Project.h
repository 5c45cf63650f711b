// Works out how to parse each file, from whatever the project provides.
#pragma once

#include "driver/Job.h"
#include "driver/project/Configuration.h"
#include "driver/project/Databases.h"
#include "driver/project/Libraries.h"
#include "driver/project/Toolchain.h"
#include "driver/project/Tree.h"
#include <map>

namespace clang::nntidy::driver {

class Project {
public:
  Project(Databases Commands, Configuration &Config,
          const Store *Cache = nullptr)
      : Commands(std::move(Commands)), Config(Config), Installed(Cache) {}

  /// One job for each different way in which the build compiles \p File. None
  /// if the configuration leaves no check on for it.
  llvm::Expected<std::vector<Job>> jobsFor(const std::string &File);

  llvm::Expected<const Settings *> settingsFor(StringRef File) {
    return Config.settingsFor(File);
  }

  /// Whether \p Source still finds each of its headers with the \p Other flags.
  bool findsSameHeaders(const Job &Source, Flags Other);

  /// The project that \p File lies in.
  Tree &treeOf(StringRef File);

private:
  Job prepare(const std::string &File, const tooling::CompileCommand &Given,
              bool Exact, const Settings &Chosen);
  void openCMakePreamble(Flags &Command);
  bool addFolderFor(const IncludeScanner::Directive &Include, Job &For,
                    bool Exact);

  Databases Commands;
  Configuration &Config;
  Toolchains Compilers;
  Libraries Installed;
  IncludeScanner Scanner;
  llvm::StringMap<std::string> Roots;
  std::map<std::string, Tree> Trees;
};

/// The flags that \p File would be parsed with, whatever `.clang-tidy` says.
llvm::Expected<Flags> flagsFor(const std::string &File, Databases Commands);

} // namespace clang::nntidy::driver
