#pragma once

#include <array>

#include "kernels/context.h"
#include "kernels/tensor.h"

namespace halfbox {

// Interleaved 8-bit pixels: grey, three colours, or three colours and a byte that is ignored.
struct Picture {
  const uint8_t* bytes;
  size_t byte_count;
  int64_t height, width, channels;
  int64_t row_stride;
  // Whether the first output plane comes from the third byte of a pixel.
  bool reverse_channels;

  int channel_of(size_t plane) const {
    if (channels == 1) return 0;
    return static_cast<int>(reverse_channels ? 2 - plane : plane);
  }
};

// The rectangle of the canvas that the picture is resized into.
struct Placement {
  int64_t canvas_height, canvas_width;
  int64_t top, left, height, width;
};

// Every level, the padding's too, becomes (level - mean) / deviation.
struct Normalisation {
  std::array<float, 3> mean, deviation;
  float padding;

  float apply(float level, size_t plane) const { return (level - mean[plane]) / deviation[plane]; }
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

// Resizes to the very levels of OpenCV's 8-bit INTER_LINEAR, pads, normalises and writes planes.
void letterbox(const Context& context, const LetterboxPlan& plan, MutableFloats output);

// The same with the very levels of Pillow's BILINEAR, which averages when it shrinks. It has no
// vector code, as the transformers that want it take a hundred times as long.
void letterbox_antialiased(const Context& context, const LetterboxPlan& plan, MutableFloats output);

// The same with the levels of ONNX's linear, half-pixel Resize, which are not rounded.
void letterbox_unrounded(const Context& context, const LetterboxPlan& plan, MutableFloats output);

void letterbox_reference(const LetterboxPlan& plan, MutableFloats output);

}  // namespace halfbox
