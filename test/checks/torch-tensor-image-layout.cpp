// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

#ifdef REAL_OPENCV
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#else
#define CV_32FC1 5
#define CV_32FC3 21
namespace cv {
enum { IMREAD_COLOR = 1,
       COLOR_BGR2GRAY = 6 };
template <class T>
struct Size_ {
  Size_(T across, T down);
};
using Size = Size_<int>;
struct Mat;
struct _InputArray {
  _InputArray(const Mat &image);
};
struct _OutputArray {
  _OutputArray(Mat &image);
};
struct MatExpr {};
struct Mat {
  Mat(int rows, int cols, int type);
  Mat(int rows, int cols, int type, void *data, size_t step = 0);
  Mat(const Mat &other);
  ~Mat();
  Mat &operator=(const MatExpr &expression);
  Mat clone() const;
  void convertTo(const _OutputArray &into, int type, double factor = 1) const;
  int rows, cols;
  unsigned char *data;
};
template <class T>
struct Mat_ : Mat {
  Mat_(const Mat &other);
  Mat_ &operator=(const Mat &other);
};
MatExpr operator/(const Mat &image, double divisor);
void extractChannel(const _InputArray &image, const _OutputArray &into, int channel);
Mat imread(const std::string &file, int how = IMREAD_COLOR);
void resize(const _InputArray &image, const _OutputArray &into, Size size);
void cvtColor(const _InputArray &image, const _OutputArray &into, int code);
} // namespace cv
#endif

namespace image_layout {
using torch::Tensor;

inline Tensor wrapped(const std::string &path) {
  cv::Mat photo = cv::imread(path);
  // CHECK: :[[@LINE+2]]:10: warning: an image has its channels last, and this takes them to be first; the picture will be scrambled [torch-tensor-image-layout]
  // CHECK: :[[@LINE-2]]:19: note: the image gets its channels here
  return torch::from_blob(photo.data, {3, photo.rows, photo.cols}, torch::kByte).clone();
}
inline Tensor viewed(const cv::Mat &frame) {
  Tensor pixels = torch::from_blob(frame.data, {frame.rows, frame.cols, 3}, torch::kByte);
  // CHECK: :[[@LINE+2]]:17: warning: this gives (H, W, 3) the shape (3, H, W) and moves nothing, as permute() would; the picture will be scrambled [torch-tensor-image-layout]
  // CHECK: :[[@LINE-2]]:19: note: the channels are last here
  return pixels.view({3, frame.rows, frame.cols}).clone();
}
inline Tensor swapped(const cv::Mat &frame) {
  // CHECK: :[[@LINE+1]]:10: warning: an image has its rows first, and this takes its columns to be; the picture will be scrambled [torch-tensor-image-layout]
  return torch::from_blob(frame.data, {frame.cols, frame.rows, 3}, torch::kByte).clone();
}

// What the other checks of memory know of images.

inline Tensor outlives(const std::string &path) {
  cv::Mat photo = cv::imread(path);
  // CHECK: :[[@LINE+3]]:10: warning: this tensor borrows the memory of 'photo' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:11: note: the memory's last owner is replaced here, or ends with its scope
  // CHECK: :[[@LINE+1]]:81: note: unsafe fix: copy the values
  return torch::from_blob(photo.data, {photo.rows, photo.cols, 3}, torch::kByte).permute({2, 0, 1});
}
inline Tensor bytesAsFloats(const std::string &path) {
  cv::Mat photo = cv::imread(path);
  // CHECK: :[[@LINE+2]]:10: warning: from_blob() is given uint8 data, and takes it for float32; it converts nothing, so the values will be wrong [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:19: note: the image gets its type here
  return torch::from_blob(photo.data, {photo.rows, photo.cols, 3}).clone();
}
inline cv::Mat overLocal(Tensor mask) {
  Tensor scaled = mask.mul(255);
  // CHECK: :[[@LINE+2]]:41: warning: the result of data_ptr() is used after 'scaled' is gone; it will read freed memory [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE-2]]:10: note: the tensor is replaced here, or ends with its scope
  return cv::Mat(8, 8, CV_32FC1, scaled.data_ptr<float>());
}
inline cv::Mat overPermuted() {
  Tensor picture = torch::rand({3, 8, 8}).permute({1, 2, 0});
  // CHECK: :[[@LINE+3]]:42: warning: this memory is read as dense, and the tensor has its axes in another order; the values will be scrambled [torch-tensor-strided-pointer]
  // CHECK: :[[@LINE-2]]:43: note: the tensor gets that layout here, and no contiguous() follows
  // CHECK: :[[@LINE+1]]:10: note: the memory is read here
  return cv::Mat(8, 8, CV_32FC3, picture.data_ptr<float>()).clone();
}

// The rest must stay silent.

inline Tensor converted(const std::string &path) {
  cv::Mat photo = cv::imread(path);
  cv::resize(photo, photo, cv::Size(64, 32));
  photo.convertTo(photo, CV_32FC3, 1.0 / 255);
  return torch::from_blob(photo.data, {32, 64, 3}).permute({2, 0, 1}).clone();
}
inline Tensor grey(const std::string &path) {
  cv::Mat photo = cv::imread(path);
  cv::cvtColor(photo, photo, cv::COLOR_BGR2GRAY);
  return torch::from_blob(photo.data, {1, photo.rows, photo.cols}, torch::kByte).clone();
}
inline Tensor ofTheCaller(const cv::Mat &frame) {
  cv::Mat same = frame;
  return torch::from_blob(same.data, {same.rows, same.cols, 3}, torch::kByte);
}
inline cv::Mat copied(Tensor mask) {
  Tensor scaled = mask.mul(255).contiguous();
  return cv::Mat(8, 8, CV_32FC1, scaled.data_ptr<float>()).clone();
}
inline Tensor scaledInPlace() {
  cv::Mat depth(8, 8, CV_32FC1);
  Tensor pixels = torch::from_blob(depth.data, {8, 8});
  depth = depth / 255;
  return pixels.clone();
}
inline cv::Mat_<double> widened(Tensor mask, bool assigns) {
  Tensor scaled = mask.mul(255).contiguous();
  cv::Mat_<double> wide = cv::Mat(8, 8, CV_32FC1, scaled.data_ptr<float>());
  if (assigns)
    wide = cv::Mat(8, 8, CV_32FC1, scaled.data_ptr<float>());
  return wide;
}
inline Tensor filledAsPlanes(const cv::Mat &frame) {
  cv::Mat buffer(8, 8, CV_32FC3);
  for (int channel = 0; channel < 3; ++channel) {
    cv::Mat plane(8, 8, CV_32FC1, buffer.data + channel * 256);
    cv::extractChannel(frame, plane, channel);
  }
  return torch::from_blob(buffer.data, {3, 8, 8}).clone();
}

struct Patches : torch::nn::Module {
  torch::nn::Conv2d embed;
  explicit Patches(int64_t width) : embed(register_module("embed", torch::nn::Conv2d(3, width, 1))) {}
  Tensor forward(Tensor x) {
    x = embed(x);
    const int64_t b = x.size(0), c = x.size(1), h = x.size(2), w = x.size(3);
    // CHECK: :[[@LINE+2]]:22: warning: this shape has the axes in another order, and nothing moves the values, as permute() would; channels and positions will be mixed [torch-tensor-image-layout]
    // CHECK: :[[@LINE-5]]:68: note: the tensor gets its shape here
    Tensor mixed = x.view({b, h * w, c});
    Tensor tokens = x.view({b, c, h * w}).transpose(1, 2);
    return mixed + tokens + x.permute({0, 2, 3, 1}).reshape({b, h * w, c});
  }
};
} // namespace image_layout
