#include "api/Images.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Types.h"

namespace clang::nntidy::api {

bool isImage(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return (nameOf(Class) == "Mat" || nameOf(Class) == "Mat_") && inOpenCv(Class);
}

bool isImageSize(QualType Type) {
  return nameOf(classOf(Type)) == "Size_" && inOpenCv(classOf(Type));
}

bool isImageProxy(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return nameOf(Class).ends_with("putArray") && inOpenCv(Class);
}

PixelType pixelTypeOf(std::optional<int64_t> Code) {
  static constexpr Dtype Depths[] = {Dtype::Byte,   Dtype::Char, Dtype::Unknown,
                                     Dtype::Short,  Dtype::Int,  Dtype::Float,
                                     Dtype::Double, Dtype::Half};
  // OpenCV 5 has other codes for several channels, which begin at 32.
  if (!Code || *Code < 0 || *Code >= 32)
    return {};
  return {*Code / 8 + 1, Depths[*Code % 8]};
}

PixelType pixelTypeAfterLoading(std::optional<int64_t> Flags) {
  if (Flags != 0 && Flags != 1)
    return {};
  return {Flags == 0 ? 1 : 3, Dtype::Byte};
}

int64_t channelsAfterConverting(const Expr *Code) {
  const auto *Name = dyn_cast<DeclRefExpr>(unwrap(Code));
  if (!Name || !isa<EnumConstantDecl>(Name->getDecl()))
    return 0;
  return NameSwitch<int64_t>(Name->getDecl()->getName().rsplit('2').second)
      .Case("GRAY", 1)
      .Cases({"RGB", "BGR", "HSV", "HLS", "Lab", "YCrCb", "YUV", "XYZ"}, 3)
      .Cases({"RGBA", "BGRA"}, 4)
      .Default(0);
}

SmallVector<size_t, 1> outputsOf(const Call &C) {
  SmallVector<size_t, 1> Found;
  for (const auto &[Index, Argument] : llvm::enumerate(C.Arguments))
    if (isImage(unwrap(Argument)->getType()) &&
        !unwrap(Argument)->getType().isConstQualified() &&
        (isImageProxy(Argument->getType())
             ? nameOf(classOf(Argument->getType())).contains("Output")
             : !Argument->getType().isConstQualified() && Argument->isLValue()))
      Found.push_back(Index);
  return Found;
}

ImageEffect imageEffectOf(const Call &C) {
  if (!C.Callee || !inOpenCv(C.Callee))
    return ImageEffect::None;
  using Switch = NameSwitch<ImageEffect>;
  const bool OnImage = C.Receiver && isImage(pointee(C.Receiver->getType()));
  if (!outputsOf(C).empty())
    return Switch(C.Name)
        .Case("resize", ImageEffect::Resizes)
        .Case("cvtColor", ImageEffect::ConvertsColor)
        .Case("convertTo", ImageEffect::ConvertsType)
        .Cases({"copyTo", "copyMakeBorder", "flip", "rotate", "blur",
                "GaussianBlur", "medianBlur", "warpAffine", "warpPerspective",
                "remap"},
               ImageEffect::Filters)
        .Default(ImageEffect::Writes);
  if (!isImage(C.Site->getType()))
    return Switch(OnImage ? C.Name : "")
        .Case("ptr", ImageEffect::GivesAddress)
        .Case("channels", ImageEffect::CountsChannels)
        .Default(ImageEffect::None);
  if (OnImage)
    return C.Name == "clone" ? ImageEffect::Clones : ImageEffect::Shares;
  if (nameOf(C.calleeClass()) == "MatExpr")
    return ImageEffect::Computes;
  return Switch(C.Name)
      .Cases({"imread", "imdecode"}, ImageEffect::Loads)
      .StartsWith("blobFromImage", ImageEffect::Computes)
      .Default(ImageEffect::None);
}

bool assignsExpression(const Call &C) {
  return C.Operator == OO_Equal && isImage(C.Receiver->getType()) &&
         nameOf(classOf(C.Arguments.front()->getType())) == "MatExpr";
}

bool mayConvertImage(const Expr *Site) {
  const Expr *Source = nullptr;
  if (const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Site);
      Made && Made->getNumArgs() == 1)
    Source = Made->getArg(0);
  else if (const std::optional<Call> C = asCall(Site);
           C && C->Operator == OO_Equal)
    Source = C->Arguments.front();
  return Source && isImage(Source->getType()) && isImage(Site->getType()) &&
         nameOf(classOf(Site->getType())) == "Mat_" &&
         classOf(Source->getType()) != classOf(Site->getType());
}

ImagePart imagePartOf(const Expr *Access) {
  const auto *Member = dyn_cast<MemberExpr>(Access);
  if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
      !isImage(pointee(Member->getBase()->getType())))
    return ImagePart::None;
  return NameSwitch<ImagePart>(Member->getMemberDecl()->getName())
      .Case("data", ImagePart::Data)
      .Case("rows", ImagePart::Rows)
      .Case("cols", ImagePart::Columns)
      .Default(ImagePart::None);
}

ImageArguments imageArgumentsOf(const Expr *Construction) {
  ImageArguments Found;
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Construction);
  if (!Made)
    return Found;
  for (const auto &[Index, Parameter] :
       llvm::enumerate(Made->getConstructor()->parameters())) {
    const StringRef Name = Parameter->getName().ltrim('_');
    if (Name == "rows")
      Found.Rows = Index;
    else if (Name == "type")
      Found.Type = Index;
    else if (Name == "data")
      Found.Data = Index;
    Found.HasStep |=
        Name.starts_with("step") && !Made->getArg(Index)->isDefaultArgument();
  }
  return Found;
}

} // namespace clang::nntidy::api
