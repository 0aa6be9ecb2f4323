#include <array>
#include <cmath>

#include "kernels/conv/conv.h"

namespace halfbox {
namespace {

// Winograd's first and last row and column are taps as they are, but for a factor. The middle tap
// is in the difference of the second and the third.
float winograd_tap(const Conv& conv, size_t offset, size_t row, size_t column) {
  constexpr std::array<std::array<double, kTileInputs>, 3> kInverse{
      {{4, 0, 0, 0, 0, 0}, {0, -3, 3, 0, 0, 0}, {0, 0, 0, 0, 0, 1}}};
  const size_t position_size = conv.weights.size() / kTilePositions;
  double tap = 0;
  for (size_t position = 0; position < kTilePositions; ++position) {
    const double share =
        kInverse[row][position / kTileInputs] * kInverse[column][position % kTileInputs];
    if (share != 0) tap += share * conv.weights[position * position_size + offset];
  }
  return static_cast<float>(tap);
}

// One tap's share of one output channel, for every pixel.
void add_tap(const Conv& conv, const ConvInput& input, Floats channel, size_t step, size_t tap,
             float weight, std::vector<float>& sums) {
  const Window& window = conv.window;
  const Extent to = window.output(input.extent);
  for (size_t pixel = 0; pixel < to.pixels(); ++pixel) {
    // Ahead of the input these wrap around, and so are outside it too.
    const size_t y = pixel / to.width * window.stride + tap / window.kernel_size - window.padding;
    const size_t x = pixel % to.width * window.stride + tap % window.kernel_size - window.padding;
    if (y >= input.extent.height || x >= input.extent.width) continue;
    sums[pixel] += weight * channel[(y * input.extent.width + x) * step];
  }
}

void add_channel(const Conv& conv, const ConvInput& input, size_t block, size_t lane,
                 std::vector<float>& sums) {
  const size_t taps = conv.window.kernel_size * conv.window.kernel_size;
  for (size_t tap = 0; tap < taps; ++tap) {
    if (conv.method == Conv::kDepthwise) {
      const float weight = conv.weights[(block * taps + tap) * kBlock + lane];
      add_tap(conv, input, Floats{input.blocks[block] + lane}, kBlock, tap, weight, sums);
      continue;
    }
    for (size_t i = 0; i < conv.inputs; ++i) {
      const size_t pair = block * conv.inputs + i;
      if (conv.method == Conv::kFromPlanes) {
        const float weight = conv.weights[(pair * taps + tap) * kBlock + lane];
        add_tap(conv, input, input.nchw + i * input.extent.pixels(), 1, tap, weight, sums);
        continue;
      }
      for (size_t c = 0; c < kBlock; ++c) {
        const float weight =
            conv.method == Conv::kDirect
                ? conv.weights[((pair * taps + tap) * kBlock + c) * kBlock + lane]
                : winograd_tap(conv, (pair * kBlock + c) * kBlock + lane, tap / 3, tap % 3);
        add_tap(conv, input, Floats{input.blocks[i] + c}, kBlock, tap, weight, sums);
      }
    }
  }
}

}  // namespace

float Activation::operator()(float x) const {
  if (kind == kLeaky) return std::max(x, x * slope);
  if (kind == kSilu) return x / (1 + std::exp(-x));
  return kind == kHardSwish ? x * std::clamp(x / 6 + 0.5F, 0.0F, 1.0F) : x;
}

void convolve_reference(const Conv& conv, const ConvInput& input, const ConvOutput& output) {
  const size_t pixels = conv.window.output(input.extent).pixels();
  for (size_t block = 0; block < conv.output_blocks; ++block) {
    for (size_t lane = 0; lane < kBlock; ++lane) {
      std::vector<float> sums(pixels, conv.bias[block * kBlock + lane]);
      add_channel(conv, input, block, lane, sums);
      for (size_t pixel = 0; pixel < pixels; ++pixel) {
        const size_t at = pixel * kBlock + lane;
        const float residual = output.residual.empty() ? 0 : output.residual[block][at];
        output.values[block * pixels * kBlock + at] = conv.activation(sums[pixel]) + residual;
      }
    }
  }
}

}  // namespace halfbox
