// OpenCV's images: whose memory they have, and how its pixels lie.
#pragma once

#include "api/Call.h"
#include "api/tensors/TensorType.h"

namespace clang::nntidy::api {

/// `cv::Mat` or a subclass.
bool isImage(QualType Type);

/// `cv::Size`, whose width comes first.
bool isImageSize(QualType Type);

/// `cv::InputArray` and its kin, through which OpenCV takes an image.
bool isImageProxy(QualType Type);

struct PixelType {
  /// Zero if it is not known.
  int64_t Channels = 0;
  Dtype Element = Dtype::Unknown;
};
/// Of a code such as `CV_8UC3`.
PixelType pixelTypeOf(std::optional<int64_t> Code);
/// What `imread` gives with these flags.
PixelType pixelTypeAfterLoading(std::optional<int64_t> Flags);
/// The channels that `cvtColor` gives with the code that is named, or zero.
int64_t channelsAfterConverting(const Expr *Code);

enum class ImageEffect {
  None,
  Loads,
  Clones,
  Computes,     ///< Returns an image with new memory.
  Shares,       ///< Returns a part of its receiver.
  GivesAddress, ///< `ptr()`.
  CountsChannels,
  // These write to their `outputsOf`, which get new memory if they need any.
  Resizes,
  ConvertsColor,
  ConvertsType,
  Filters, ///< Keeps the channels.
  Writes,
};
ImageEffect imageEffectOf(const Call &C);

/// The positions of the images that \p C writes to.
SmallVector<size_t, 1> outputsOf(const Call &C);

/// `image = image / 255`, which writes into the image's memory if that fits.
bool assignsExpression(const Call &C);

/// Whether \p Site makes or assigns a `cv::Mat_` from an image whose type may
/// differ, and which is then copied.
bool mayConvertImage(const Expr *Site);

enum class ImagePart { None, Data, Rows, Columns };
ImagePart imagePartOf(const Expr *Access);

/// The positions of the arguments in a constructor of an image.
struct ImageArguments {
  std::optional<size_t> Rows, Type, Data;
  bool HasStep = false;
};
ImageArguments imageArgumentsOf(const Expr *Construction);

} // namespace clang::nntidy::api
