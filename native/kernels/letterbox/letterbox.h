#pragma once

#include <array>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

// Interleaved 8-bit pixels: grey, three colours, or three colours and a byte that is ignored.
struct Picture {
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
};

// The rectangle of the canvas that the picture is resized into.
struct Placement {
  int64_t canvas_height, canvas_width;
  int64_t top, left, height, width;
};

enum class PixelFilter : uint8_t {
  kOpenCv,     // The very levels of OpenCV's 8-bit INTER_LINEAR.
  kPillow,     // The very levels of Pillow's BILINEAR, which averages when it shrinks.
  kUnrounded,  // The levels of ONNX's linear, half-pixel Resize.
};

// Every level, the padding's too, becomes (level - mean) / deviation.
struct Normalisation {
  std::array<float, 3> mean, deviation;
  float padding;

  HALFBOX_SHARED float apply(float level, size_t plane) const {
    return (level - mean[plane]) / deviation[plane];
  }
};

// A checked letterbox.
struct LetterboxPlan {
  LetterboxPlan(const Picture& picture, const Placement& placement,
                const Normalisation& normalisation);

  Shape output_shape() const { return {3, placement.canvas_height, placement.canvas_width}; }

  Picture picture;
  Placement placement;
  Normalisation normalisation;
};

// These resize, pad, normalise and write planes, with each of the filters in turn. Pillow's has no
// vector code, as the transformers that want it take a hundred times as long.
void letterbox(const Context& context, const LetterboxPlan& plan, MutableFloats output);
void letterbox_antialiased(const Context& context, const LetterboxPlan& plan, MutableFloats output);
void letterbox_unrounded(const Context& context, const LetterboxPlan& plan, MutableFloats output);

}  // namespace halfbox
