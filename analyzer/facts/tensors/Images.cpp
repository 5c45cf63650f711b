#include "facts/tensors/Images.h"

#include "api/Library.h"
#include "api/Storage.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Dtype;
using api::ImageEffect;

std::optional<int64_t> Images::constant(const Operands &Given,
                                        size_t Index) const {
  return Index < Given.Arguments.size()
             ? Integers.sizeOf(Given.Arguments[Index].Term).constant()
             : std::nullopt;
}

Images::Image Images::imageIn(const Value &Held) {
  if (const auto Found = Known.find(Held.Objects); Found != Known.end())
    return Found->second;
  Image Any{{}, Engine.terms().symbol("rows"), Engine.terms().symbol("cols")};
  if (Held.Objects.empty())
    return Any;
  for (const auto &[Index, Id] : llvm::enumerate(Held.Objects)) {
    const auto One = Known.find({Id});
    const Image Each = One == Known.end() ? Image() : One->second;
    if (Index == 0)
      Any = {Each.Pixel, Any.Rows, Any.Columns, Each.ChannelsFrom,
             Each.DtypeFrom};
    Any.Pixel = {sameOr<int64_t{0}>(Any.Pixel.Channels, Each.Pixel.Channels),
                 sameOr<Dtype::Unknown>(Any.Pixel.Element, Each.Pixel.Element)};
  }
  return Known[Held.Objects] = Any;
}

Value Images::add(Image New, Sort Kind) {
  New.Rows = New.Rows ? New.Rows : Engine.terms().symbol("rows");
  New.Columns = New.Columns ? New.Columns : Engine.terms().symbol("cols");
  const Ids Id{Memory.add({Kind, Birth::Built})};
  Known[Id] = New;
  return {Id};
}

Value Images::pointInto(const Value &Held) {
  if (const auto Found = Known.find(Held.Objects); Found != Known.end())
    ++Found->second.PointersTaken;
  return add(imageIn(Held), Sort::Address);
}

void Images::constructed(Creation &New) {
  const CXXRecordDecl *Class = api::classOf(New.Type);
  if (!Class || New.IsCopy || !api::inOpenCv(Class))
    return;
  if (api::isImageSize(New.Type) && New.Arguments.size() == 2)
    LatestSize = {New.Site, New.Arguments[0].Term, New.Arguments[1].Term};
  if (!api::isImage(New.Type))
    return;
  Image Made;
  const api::ImageArguments Has = api::imageArgumentsOf(New.Site);
  if (Has.Type)
    Made = {api::pixelTypeOf(constant(New, *Has.Type)), 0, 0,
            New.Site->getExprLoc(), New.Site->getExprLoc()};
  Made.IsBlank = Has.Type && !Has.Data;
  if (Has.Rows) {
    Made.Rows = New.Arguments[*Has.Rows].Term;
    Made.Columns = New.Arguments[*Has.Rows + 1].Term;
  }
  New.Result = add(Made);
}

/// What \p Call puts into its output.
Images::Image Images::written(const Invocation &Call, ImageEffect Does) {
  const SourceLocation Here = Call.site()->getExprLoc();
  Image Made = imageIn(Call.subject());
  switch (Does) {
  case ImageEffect::Resizes: {
    const auto [Site, Width, Height] = LatestSize;
    const bool IsGiven =
        Site == withoutCopies(Call.Written[2]) && !Integers.sizeOf(Width).is(0);
    Made.Rows = IsGiven ? Height : 0;
    Made.Columns = IsGiven ? Width : 0;
    return Made;
  }
  case ImageEffect::ConvertsColor:
    Made.Pixel.Channels = api::channelsAfterConverting(Call.Written[2]);
    Made.ChannelsFrom = Here;
    return Made.Pixel.Channels ? Made : Image();
  case ImageEffect::ConvertsType:
    Made.Pixel.Element = api::pixelTypeOf(constant(Call, 1)).Element;
    Made.DtypeFrom = Here;
    return Made;
  case ImageEffect::Filters:
    Made.Rows = Made.Columns = 0;
    return Made;
  default:
    return {};
  }
}

void Images::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Known.empty() && api::asBlob(C))
    return checkBlob(Call);
  const SourceLocation Here = C.Site->getExprLoc();
  switch (const ImageEffect Does = api::imageEffectOf(C)) {
  case ImageEffect::None:
    // `create()`, `release()` and the like.
    if (C.Receiver && api::isImage(api::pointee(C.Receiver->getType())) &&
        C.Site->getType()->isVoidType())
      Engine.blur(Call.Receiver.Cells);
    return;
  case ImageEffect::Computes:
    return;
  case ImageEffect::Loads:
    Call.Result =
        add({api::pixelTypeAfterLoading(constant(Call, 1)), 0, 0, Here, Here});
    return;
  case ImageEffect::Clones:
    Call.Result = add(imageIn(Call.Receiver));
    return;
  case ImageEffect::Shares:
    if (C.Operator == OO_Call)
      Call.Result = add(written(Call, ImageEffect::Filters));
    return;
  case ImageEffect::GivesAddress:
    if (Value Pixels = pointInto(Call.Receiver); constant(Call, 0) == 0)
      Call.Result = std::move(Pixels);
    return;
  case ImageEffect::CountsChannels:
    if (const int64_t Channels = imageIn(Call.Receiver).Pixel.Channels)
      Call.Result.Term = Engine.terms().integer(Channels);
    return;
  default:
    for (const size_t Output : api::outputsOf(C))
      Engine.overwrite(Call.Arguments[Output], add(written(Call, Does)),
                       C.Site);
  }
}

void Images::evaluated(const Expr *Site, Value &Found) {
  if (!isa<MemberExpr, DeclRefExpr, CallExpr, CXXConstructExpr, UnaryOperator,
           ArraySubscriptExpr>(Site) ||
      Site->getType().isNull())
    return;
  switch (api::imagePartOf(Site)) {
  case api::ImagePart::Data:
    Found = pointInto(Latest);
    break;
  case api::ImagePart::Rows:
    Found = {.Term = imageIn(Latest).Rows};
    break;
  case api::ImagePart::Columns:
    Found = {.Term = imageIn(Latest).Columns};
    break;
  case api::ImagePart::None:
    Latest.Objects = Found.Objects;
  }
}

void Images::checkBlob(const Invocation &Call) {
  const auto Source = Known.find(Call.Arguments.front().Objects);
  const api::Operand Made = Types.operandOf(Call.Result, {});
  // A pointer that has moved on is not at the first pixel.
  if (Source == Known.end() || Made.Kind != api::Operand::Tensor ||
      Call.Arguments.front().Key || !Engine.isReachable())
    return;
  const auto &[Pixel, RowCount, ColumnCount, ChannelsFrom, DtypeFrom, IsBlank,
               PointersTaken] = Source->second;
  const Moment Here = Reports.here(Call.site()->getBeginLoc());
  std::vector<ImageFault> &Found = Reports.Found.Images;
  if (const Dtype Read = Made.Type.Element; api::misreads(Read, Pixel.Element))
    return Reports.Found.MisreadBlobs.push_back(
        {Here, Pixel.Element, Read, DtypeFrom});
  const api::Sizes &Axes = Made.Type.Shape.Axes;
  if (Made.Type.Memory.Kind != api::Layout::Dense || Axes.size() < 2 ||
      (IsBlank && PointersTaken > 1))
    return;
  const api::Size Rows = Integers.sizeOf(RowCount),
                  Columns = Integers.sizeOf(ColumnCount);
  const auto Spans = [&](size_t At, const api::Size &First,
                         const api::Size &Second) {
    return same(Axes[At], First) && same(Axes[At + 1], Second);
  };
  const size_t Last = Axes.size() - 1;
  if (const int64_t Planes =
          Last > 1 ? Axes[Last - 2].constant().value_or(0) : 0;
      Planes > 1 && !Axes[Last].is(Planes) && !Axes[Last].is(1) &&
      (Pixel.Channels
           ? Pixel.Channels == Planes &&
                 (Axes[Last].constant() || !Spans(Last - 2, Rows, Columns))
           : Planes <= 4 && (Spans(Last - 1, Rows, Columns) ||
                             Spans(Last - 1, Columns, Rows))))
    Found.push_back({ImageFault::WrappedAsPlanes, Here,
                     Pixel.Channels ? ChannelsFrom : SourceLocation()});
  else if (!same(Rows, Columns) &&
           (Spans(Last - 1, Columns, Rows) ||
            (Last > 1 && Spans(Last - 2, Columns, Rows))))
    Found.push_back({ImageFault::Transposed, Here, {}});
}

} // namespace clang::nntidy::facts
