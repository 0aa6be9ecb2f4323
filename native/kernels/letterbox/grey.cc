#include "kernels/letterbox/grey.h"

#include <vector>

namespace halfbox {
namespace {

void convert_row(const uint8_t* pixels, size_t channels, GreyWeights weights, size_t width,
                 uint8_t* grey) {
  for (size_t x = 0; x < width; ++x) grey[x] = weights.apply(pixels + x * channels);
}

}  // namespace

void letterbox_grey(const Context& context, const LetterboxPlan& plan, DrawLetterbox draw,
                    MutableFloats output) {
  const Image& image = plan.image;
  const auto width = static_cast<size_t>(image.width);
  std::vector<uint8_t> copy(element_count({image.height, image.width}));
  context.split(static_cast<size_t>(image.height), width, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) {
      convert_row(image.bytes + y * image.row_stride, static_cast<size_t>(image.channels),
                  GreyWeights(plan), width, &copy[y * width]);
    }
  });
  draw(context, with_grey_copy(plan, copy.data()), output);
}

}  // namespace halfbox
