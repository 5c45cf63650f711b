#include "report/Shapes.h"

#include "report/Diagram.h"
#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Locale.h"

namespace clang::nntidy::report {

using facts::ShapeText;
using facts::Summary;
using facts::SummaryRow;

static std::optional<int64_t> numberIn(StringRef Size) {
  int64_t Number = 0;
  return Size.getAsInteger(10, Number) ? std::nullopt : std::optional(Number);
}

static std::string textOf(ArrayRef<ShapeText> Tensors) {
  return llvm::join(llvm::map_range(Tensors,
                                    [](const ShapeText &Shape) {
                                      return "(" + llvm::join(Shape, ", ") +
                                             ")";
                                    }),
                    ", ");
}

static std::string outputOf(const SummaryRow &Row) {
  if (!Row.SameAs.empty())
    return "same as " + Row.SameAs;
  return llvm::join(llvm::map_range(Row.Outputs, textOf), "; ");
}

static std::string parametersOf(const SummaryRow &Row) {
  const std::optional<int64_t> Count = numberIn(Row.Parameters);
  return Count ? llvm::formatv("{0:N}", *Count).str() : Row.Parameters;
}

static std::string titleOf(const Summary &Model) {
  return Model.Model.Type + " (" + displayPath(Model.File) + ":" +
         std::to_string(Model.Line) + ")";
}

using Line = std::array<std::string, 4>;

static void addLines(const SummaryRow &Parent, const std::string &Indent,
                     std::vector<Line> &Lines) {
  for (const SummaryRow &Row : Parent.Parts) {
    const std::string Output = printable(outputOf(Row));
    Lines.push_back({Indent + printable(Row.Key), Row.Type,
                     Output.empty() ? "-" : Output, parametersOf(Row)});
    addLines(Row, Indent + "  ", Lines);
  }
}

static size_t widthOf(StringRef Text) {
  const int Width = llvm::sys::locale::columnWidth(Text);
  return Width < 0 ? Text.size() : Width;
}

void printShapesAsText(ArrayRef<Summary> Models, raw_ostream &Out) {
  llvm::ListSeparator Gap("\n");
  for (const Summary &Each : Models) {
    std::vector<Line> Lines{{"Key", "Layer", "Output", "Parameters"}};
    if (!Each.Inputs.empty())
      Lines.push_back({"(input)", "", textOf(Each.Inputs), ""});
    addLines(Each.Model, "", Lines);
    Lines.push_back(
        {"(total)", "", outputOf(Each.Model), parametersOf(Each.Model)});
    std::array<size_t, 4> Widths{};
    for (const Line &Cells : Lines)
      for (const auto &[Width, Cell] : llvm::zip(Widths, Cells))
        Width = std::max(Width, widthOf(Cell));
    // Numbers line up at their ends, and a long formula does not move them.
    Widths.back() = widthOf("1,000,000,000");
    Out << Gap << printable(titleOf(Each)) << '\n';
    for (const Line &Cells : Lines) {
      std::string Text;
      for (const auto &[Width, Cell] : llvm::zip(Widths, Cells)) {
        const std::string Blanks(Width - std::min(Width, widthOf(Cell)), ' ');
        Text += &Cell == &Cells.back() ? Blanks + Cell : Cell + Blanks + "  ";
      }
      Out << StringRef(Text).rtrim() << '\n';
    }
  }
}

static Node nodeOf(const SummaryRow &Row, std::string Label) {
  if (const std::string Output = outputOf(Row); !Output.empty())
    Label += " " + Output;
  if (Row.Parameters != "0")
    Label += ", parameters: " + parametersOf(Row);
  Node Box{std::move(Label)};
  Box.Children.reserve(Row.Parts.size());
  for (const SummaryRow &Part : Row.Parts)
    Box.Children.push_back(nodeOf(Part, Part.Key + ": " + Part.Type));
  return Box;
}

void printShapesAsMermaid(ArrayRef<Summary> Models, raw_ostream &Out) {
  std::vector<Node> Roots;
  for (const Summary &Each : Models)
    Roots.push_back(nodeOf(
        Each.Model,
        Each.Model.Type +
            (Each.Inputs.empty() ? "" : " " + textOf(Each.Inputs) + " to")));
  drawAsMermaid(Roots, Out);
}

static llvm::json::Value jsonOf(const std::string &Size) {
  if (const std::optional<int64_t> Number = numberIn(Size))
    return *Number;
  return Size == "?" ? nullptr : jsonText(Size);
}

template <typename T>
static llvm::json::Value jsonOf(const std::vector<T> &All) {
  llvm::json::Array Values;
  for (const T &Each : All)
    Values.push_back(jsonOf(Each));
  return Values;
}

static void writeLayers(const SummaryRow &Parent, llvm::json::OStream &Json) {
  for (const SummaryRow &Row : Parent.Parts) {
    Json.object([&] {
      Json.attribute("key", jsonText(Row.Key));
      Json.attribute("type", jsonText(Row.Type));
      Json.attribute("outputs", jsonOf(Row.Outputs));
      Json.attribute("parameters", jsonOf(Row.Parameters));
      Json.attribute("same_as",
                     Row.SameAs.empty() ? nullptr : jsonText(Row.SameAs));
    });
    writeLayers(Row, Json);
  }
}

void printShapesAsJson(ArrayRef<Summary> Models, raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attributeArray("models", [&] {
      for (const Summary &Each : Models)
        Json.object([&] {
          Json.attribute("class", jsonText(Each.Model.Type));
          Json.attribute("file", jsonText(displayPath(Each.File)));
          Json.attribute("line", Each.Line);
          Json.attribute("inputs", jsonOf(Each.Inputs));
          Json.attribute("outputs", jsonOf(Each.Model.Outputs));
          Json.attribute("parameters", jsonOf(Each.Model.Parameters));
          Json.attributeArray("layers", [&] { writeLayers(Each.Model, Json); });
        });
    });
  });
  Out << '\n';
}

} // namespace clang::nntidy::report
