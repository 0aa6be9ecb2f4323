#pragma once

#include <array>

#include "base/context.h"
#include "base/tensor.h"
#include "kernels/letterbox/taps.h"

namespace halfbox {

// Interleaved 8-bit pixels: grey, three colours, or three colours and a byte that is ignored.
struct Image {
  const uint8_t* bytes;
  size_t byte_count;
  int64_t height, width, channels;
  int64_t row_stride;
  // Whether the first output plane comes from the third byte of a pixel.
  bool reverse_channels;

  HALFBOX_SHARED int channel_of(size_t plane) const {
    if (channels == 1) return 0;
    return static_cast<int>(reverse_channels ? 2 - plane : plane);
  }

  std::array<int, 3> plane_channels() const {
    return {channel_of(0), channel_of(1), channel_of(2)};
  }
};

// The rectangle of the output that the image is resized into.
struct Placement {
  int64_t output_height, output_width;
  int64_t top, left, height, width;
};

enum class PixelFilter : uint8_t {
  kOpenCv,     // The exact pixel values of OpenCV's 8-bit resize, in the plan's mode.
  kPillow,     // The exact pixel values of Pillow's BILINEAR, which averages to shrink.
  kUnrounded,  // The pixel values of ONNX's linear, half-pixel Resize.
};

// The output has three planes, or one of grey, which is mixed from those three in this order.
enum class Colours : uint8_t { kThree, kGreyOfRgb, kGreyOfBgr };

// Every pixel value, the padding's too, becomes (value - mean) / deviation.
struct Normalisation {
  std::array<float, 3> mean, deviation;
  float padding;
  // Pads after normalising instead, with zero.
  bool zero_padding = false;

  HALFBOX_SHARED float apply(float value, size_t plane) const {
    return (value - mean[plane]) / deviation[plane];
  }

  HALFBOX_SHARED float padding_of(size_t plane) const {
    return zero_padding ? 0 : apply(padding, plane);
  }
};

// A checked letterbox.
struct LetterboxPlan {
  LetterboxPlan(const Image& image, const Placement& placement, const Normalisation& normalisation,
                OpenCvMode mode = OpenCvMode::kLinear, Colours colours = Colours::kThree);

  size_t planes() const { return colours == Colours::kThree ? 3 : 1; }
  Shape output_shape() const {
    return {static_cast<int64_t>(planes()), placement.output_height, placement.output_width};
  }
  bool needs_grey_copy() const { return planes() == 1 && image.channels > 1; }
  bool has_whole_factors() const;

  Image image;
  Placement placement;
  Normalisation normalisation;
  // The way that OpenCV takes for these sizes, which is never kAreaOrLinear.
  OpenCvMode mode;
  Colours colours;
  // Where this is set, the vector code hands it each finished row, with its place in the output,
  // and writes no output itself.
  const std::function<void(const float* row, size_t offset)>* take_row = nullptr;
};

// These resize, pad, normalise and write NCHW, with each of the filters in turn. Pillow's has no
// vector code, as the transformers that want it take a hundred times as long.
void letterbox(const Context& context, const LetterboxPlan& plan, MutableFloats output);
void letterbox_antialiased(const Context& context, const LetterboxPlan& plan, MutableFloats output);
void letterbox_unrounded(const Context& context, const LetterboxPlan& plan, MutableFloats output);

// Converts the image to grey, and hands it to one of those.
using DrawLetterbox = void (*)(const Context&, const LetterboxPlan&, MutableFloats);
void letterbox_grey(const Context& context, const LetterboxPlan& plan, DrawLetterbox draw,
                    MutableFloats output);

// What letterbox() does in the modes that have more than two taps.
void letterbox_area(const Context& context, const LetterboxPlan& plan, MutableFloats output);
void letterbox_cubic(const Context& context, const LetterboxPlan& plan, MutableFloats output);

}  // namespace halfbox
