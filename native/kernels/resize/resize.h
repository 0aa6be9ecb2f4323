#pragma once

#include <string>
#include <vector>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

enum class Interpolation : uint8_t { kNearest, kLinear };
enum class Coordinates : uint8_t { kAsymmetric, kHalfPixel, kPytorchHalfPixel, kAlignCorners };
enum class Rounding : uint8_t { kFloor, kCeil, kPreferFloor, kPreferCeil, kFloorOrCeil };
// Whose fp32 rounding of lengths and positions to follow.
enum class Arithmetic : uint8_t { kOnnxRuntime, kPytorch };

struct ResizeOptions {
  Interpolation interpolation;
  Coordinates coordinates;
  Rounding rounding;
  Arithmetic arithmetic = Arithmetic::kOnnxRuntime;

  // Takes ONNX's spellings.
  static ResizeOptions parse(const std::string& mode, const std::string& coordinates,
                             const std::string& rounding,
                             const std::string& arithmetic = "onnxruntime");
};

// Exactly one of `scales` and `sizes` is given, with a value for each of `axes`. No axes means all.
struct ResizeTarget {
  std::vector<float> scales;
  std::vector<int64_t> sizes;
  std::vector<int64_t> axes;
};

// A checked resize.
struct ResizePlan {
  ResizePlan(const Shape& input, const ResizeTarget& target, const ResizeOptions& options);

  Shape input;
  Shape output;
  std::vector<float> scales;
  ResizeOptions options;
};

// Whether `scaled` is a whole length but for the rounding of a scale that was output / input.
bool is_whole_length(float scaled);

// ONNX's Resize, over any axes. `output` has the type of `input`.
void resize(const Context& context, Floats input, const ResizePlan& plan, MutableFloats output);

void resize_reference(Floats input, const ResizePlan& plan, MutableFloats output);

}  // namespace halfbox
