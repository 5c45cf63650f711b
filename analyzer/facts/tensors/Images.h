// The size and the pixels of each of OpenCV's images, and the tensors that are
// made on them.
#pragma once

#include "api/Images.h"
#include "facts/tensors/Faults.h"

namespace clang::nntidy::facts {

class Images final : public Domain {
public:
  Images(Interpreter &Engine, Numbers &Integers, Tensors &Types,
         Faults &Reports)
      : Domain(Engine), Integers(Integers), Types(Types), Reports(Reports) {}

private:
  struct Image {
    api::PixelType Pixel = {};
    TermId Rows = 0, Columns = 0;
    SourceLocation ChannelsFrom = {}, DtypeFrom = {};
    /// Its constructor left its pixels to the program, which may lay them out
    /// in any way through a pointer.
    bool IsBlank = false;
    unsigned PointersTaken = 0;
  };

  void constructed(Creation &New) override;
  void called(Invocation &Call) override;
  void evaluated(const Expr *Site, Value &Found) override;

  Image imageIn(const Value &Held);
  Value add(Image New, Sort Kind = Sort::Snapshot);
  Value pointInto(const Value &Held);
  Image written(const Invocation &Call, api::ImageEffect Does);
  std::optional<int64_t> constant(const Operands &Given, size_t Index) const;
  void checkBlob(const Invocation &Call);

  Numbers &Integers;
  Tensors &Types;
  Faults &Reports;
  /// By snapshot, and by the address of its pixels.
  std::map<Ids, Image> Known;
  /// The image that was evaluated last, whose member may be next.
  Value Latest;
  /// The width and the height of the `cv::Size` that was built last.
  std::tuple<const Expr *, TermId, TermId> LatestSize;
};

} // namespace clang::nntidy::facts
