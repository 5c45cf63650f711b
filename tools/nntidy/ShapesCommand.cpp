#include "ParseOptions.h"

#include "checks/tensor/Faults.h"
#include "driver/Paths.h"
#include "driver/cache/Archive.h"
#include "report/Shapes.h"
#include "report/Text.h"
#include "clang/Basic/CharInfo.h"
#include <map>
#include <set>

namespace clang::nntidy {

namespace cl = llvm::cl;
using facts::Summary;

cl::SubCommand &shapesCommand() {
  static cl::SubCommand Command(
      "shapes", "List a model's layers, with their shapes and parameters");
  return Command;
}

static const cl::sub Command(shapesCommand());
static const cl::cat Own(ownOptions());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"), Command, Own);
static cl::opt<std::string>
    Class("class", cl::value_desc("NAME"),
          cl::desc("The model; by default each one that no other builds"),
          Command, Own);
static cl::opt<std::string> Arguments(
    "args", cl::value_desc("VALUES"),
    cl::desc(
        "For its constructor, by position or by name, as in 3,[2,2],width=64"),
    Command, Own);
static cl::list<std::string> Inputs(
    "input", cl::value_desc("SHAPE"),
    cl::desc(
        "The shape of a tensor for forward, as in N,3,32,32; once for each"),
    Command, Own);
enum class ShapesFormat { Text, Mermaid, Json };
static ChoiceOption<ShapesFormat>
    Output("format", cl::value_desc("FORMAT"),
           cl::desc("text (default), json, or mermaid for a diagram"),
           cl::values(clEnumValN(ShapesFormat::Text, "text", ""),
                      clEnumValN(ShapesFormat::Mermaid, "mermaid", ""),
                      clEnumValN(ShapesFormat::Json, "json", "")),
           Command, Own);

static std::vector<std::string> wordsOf(StringRef List) {
  std::vector<std::string> Words;
  if (!List.trim().empty())
    for (const StringRef Word : llvm::split(List, ','))
      Words.push_back(Word.trim().str());
  return Words;
}

static llvm::Expected<facts::SummaryRequest> request() {
  facts::SummaryRequest Asked{Class, {}, {}};
  for (StringRef Rest = StringRef(Arguments).trim(); !Rest.empty();
       Rest = Rest.ltrim()) {
    facts::GivenArgument &Given = Asked.Arguments.emplace_back();
    if (const size_t End = Rest.find_first_of("=,[");
        End != StringRef::npos && Rest[End] == '=') {
      Given.Name = Rest.take_front(End).trim();
      Rest = Rest.drop_front(End + 1).ltrim();
    }
    Given.IsList = Rest.consume_front("[");
    const size_t End = Rest.find(Given.IsList ? ']' : ',');
    Given.Values = wordsOf(Rest.take_front(End));
    if (Given.IsList ? End == StringRef::npos : Given.Values.empty())
      return llvm::createStringError(
          "--args '" + Arguments + "' has " +
          (Given.IsList ? "a list that does not end" : "an empty value"));
    Rest = Rest.substr(End).substr(Given.IsList).ltrim();
    Rest.consume_front(",");
  }
  for (const std::string &Each : Inputs)
    for (const StringRef Axis :
         Asked.Inputs.emplace_back(wordsOf(StringRef(Each).trim("()[] "))))
      if (int32_t Length = 0; !isValidAsciiIdentifier(Axis) &&
                              (Axis.getAsInteger(10, Length) || Length <= 0))
        return llvm::createStringError(
            "--input '" + Each + "' has the size '" + Axis +
            "'; each must be a name, or a number from 1 to 2147483647");
  return Asked;
}

/// How much of the model the parse of one file or program could see.
static size_t knownIn(const facts::SummaryRow &Row) {
  size_t Count = (Row.Parameters != "?") + !Row.Outputs.empty();
  for (const facts::SummaryRow &Part : Row.Parts)
    Count += 1 + knownIn(Part);
  return Count;
}

namespace {

/// The best summary of each class.
class Summaries {
public:
  void add(Summary New) {
    New.File = driver::canonical(New.File);
    const auto [Entry, IsNew] =
        ByPlace.try_emplace({New.File, New.Line, New.Model.Type}, New);
    Summary &Known = Entry->second;
    New.IsPart = Known.IsPart |= New.IsPart;
    const auto Rank = [](const Summary &Each) {
      return std::tuple(Each.IsWanted, Each.Refusal.empty(),
                        knownIn(Each.Model));
    };
    if (Rank(New) > Rank(Known))
      Known = std::move(New);
  }

  std::vector<Summary> wanted() const {
    std::vector<Summary> Models;
    for (const Summary &Each : llvm::make_second_range(ByPlace))
      if (Each.IsWanted && !Each.IsPart)
        Models.push_back(Each);
    return Models;
  }

  std::vector<Summary> all() const {
    const auto Range = llvm::make_second_range(ByPlace);
    return {Range.begin(), Range.end()};
  }

private:
  std::map<std::tuple<std::string, unsigned, std::string>, Summary> ByPlace;
};

} // namespace

static std::string namesOf(ArrayRef<Summary> Models) {
  std::set<std::string> Names;
  for (const Summary &Each : Models)
    Names.insert(Each.Model.Type);
  return llvm::join(Names, ", ");
}

/// Returns the exit code.
static int print(std::vector<Summary> Models) {
  int Code = 0;
  for (const Summary &Each : Models)
    if (!Each.Refusal.empty())
      Code = fail("cannot follow " + Each.Model.Type + ": " + Each.Refusal);
  std::erase_if(Models,
                [](const Summary &Each) { return !Each.Refusal.empty(); });
  if (Output == ShapesFormat::Json)
    report::printShapesAsJson(Models, llvm::outs());
  else if (Output == ShapesFormat::Mermaid)
    report::printShapesAsMermaid(Models, llvm::outs());
  else
    report::printShapesAsText(Models, llvm::outs());
  llvm::outs().flush();
  if (llvm::any_of(Models, [](const Summary &Each) {
        return Each.Model.Parameters == "?" && Each.Faults.empty();
      }))
    remark("a '?' depends on what is not known; --args gives a constructor its "
           "values");
  for (const Summary &Each : Models)
    for (const facts::SummaryFault &Fault : Each.Faults) {
      llvm::errs() << report::displayPath(driver::canonical(Fault.File)) << ':'
                   << Fault.Line << ':' << Fault.Column
                   << ": warning: " << Fault.Message << '\n';
      Code = std::max(Code, 1);
    }
  return Code;
}

int runShapes(CompilerFlags Flags) {
  llvm::Expected<facts::SummaryRequest> Asked = request();
  if (!Asked)
    return fail(Asked.takeError());
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  Options->Paths = pathsOrHere(Paths);
  Options->Checks = "torch-*";
  Options->SingleFile = false;
  const driver::Reader Reads{
      "shapes " + std::to_string(driver::hashAll(
                      Class.getValue(), Arguments.getValue(), Asked->Inputs)),
      [&](facts::Unit &Facts) {
        return driver::serialize(
            facts::summarize(Facts.code(), *Asked, checks::messageOf));
      }};
  Summaries Found;
  llvm::Expected<report::Report> Run =
      driver::read(*Options, Reads,
                   [&](const driver::Job &Done, const driver::Outcome &Got) {
                     for (Summary &Each :
                          driver::deserialize<std::vector<Summary>>(Got.Payload)
                              .value_or(std::vector<Summary>()))
                       Found.add(std::move(Each));
                   });
  prepareOutput();
  if (!Run)
    return fail(Run.takeError());

  std::vector<Summary> Models = Found.wanted();
  const std::string Where = llvm::join(Options->Paths, ", "),
                    Others = namesOf(Found.all());
  int Code = 0;
  if (Models.empty() && !Run->Problems.empty())
    Code = 2;
  else if (Models.empty())
    Code = fail("there is no model" +
                (Class.empty() ? "" : " '" + Class + "'") + " in " + Where +
                (Others.empty() ? "" : "; --class may name " + Others));
  else if (Models.size() > 1 && Class.empty() && !Arguments.empty())
    Code = fail("--args needs --class to choose among " + namesOf(Models));
  else
    Code = print(std::move(Models));
  report::printProblems(*Run, llvm::errs());
  return std::max(Code, Run->exitCode());
}

} // namespace clang::nntidy
