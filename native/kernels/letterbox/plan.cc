#include "kernels/letterbox/letterbox.h"

namespace halfbox {

LetterboxPlan::LetterboxPlan(const Image& image, const Placement& placement,
                             const Normalisation& normalisation, OpenCvMode mode)
    : image(image), placement(placement), normalisation(normalisation), mode(mode) {
  // Positions are computed in fp32, which counts exactly up to here.
  constexpr int64_t kMaxSide = int64_t{1} << 24;
  for (const int64_t side : {image.height, image.width, placement.output_height,
                             placement.output_width, placement.height, placement.width}) {
    require(side >= 1 && side <= kMaxSide, "a side must be 1 to ", kMaxSide, " pixels; received ",
            side);
  }
  require(image.channels == 1 || image.channels == 3 || image.channels == 4,
          "a pixel must have 1, 3 or 4 channels; received ", image.channels);
  const int64_t row_bytes = image.width * image.channels;
  require(image.row_stride >= row_bytes && image.row_stride <= kMaxAxisLength,
          "the row stride must be ", row_bytes, " to ", kMaxAxisLength, " bytes; received ",
          image.row_stride);
  const auto needed = static_cast<size_t>((image.height - 1) * image.row_stride + row_bytes);
  require(image.byte_count >= needed, "the image needs ", needed, " bytes; received ",
          image.byte_count);
  require(placement.top >= 0 && placement.top <= placement.output_height - placement.height &&
              placement.left >= 0 && placement.left <= placement.output_width - placement.width,
          "the placed image must lie inside the output");
  element_count(output_shape());
}

}  // namespace halfbox
