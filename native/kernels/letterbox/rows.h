// Walking the output, which every kind of resizing does alike.
#pragma once

#include <cstring>

#include "kernels/letterbox/letterbox.h"
#include "kernels/vector_loops.h"

namespace halfbox {

// Each pixel is read as four bytes, which near the end of the image would pass its last byte.
class SourceRows {
 public:
  explicit SourceRows(const Image& image) : image_(image) {}

  const uint8_t* readable(int32_t y) {
    const auto start = static_cast<size_t>(y * image_.row_stride);
    const auto length = static_cast<size_t>(image_.width * image_.channels);
    if (start + length + 3 <= image_.byte_count) return image_.bytes + start;
    padded_.resize(length + 3);
    std::memcpy(padded_.data(), image_.bytes + start, length);
    return padded_.data();
  }

 private:
  const Image& image_;
  std::vector<uint8_t> padded_;
};

// Source rows resized along their length, as three planes. Neighbouring output rows mostly read
// the same two, so the latest even and the latest odd row are kept.
template <class T>
class ResizedRows {
 public:
  ResizedRows(RowSampler<T> sample, const Image& image, const PixelTaps<T>& columns)
      : sample_(sample),
        source_(image),
        channels_(image.plane_channels()),
        columns_(columns),
        sums_(6 * columns.first.size()) {}

  const T* get(int32_t y, size_t plane) {
    const size_t slot = static_cast<size_t>(y) % 2;
    T* planes = sums_.data() + slot * 3 * columns_.first.size();
    if (held_[slot] != y) {
      sample_(source_.readable(y), columns_, channels_, planes);
      held_[slot] = y;
    }
    return planes + plane * columns_.first.size();
  }

 private:
  RowSampler<T> sample_;
  SourceRows source_;
  std::array<int, 3> channels_;
  const PixelTaps<T>& columns_;
  std::vector<T> sums_;
  std::array<int32_t, 2> held_{-1, -1};
};

// `start()` gives each task a `draw(y, plane, row)`, which writes the image's part of one row.
template <class Start>
void walk_rows(const Context& context, const LetterboxPlan& plan, MutableFloats output,
               const Start& start) {
  const VectorLoops& loops = *context.loops;
  const Placement& place = plan.placement;
  const auto height = static_cast<size_t>(place.output_height);
  const auto width = static_cast<size_t>(place.output_width);
  const auto left = static_cast<size_t>(place.left);
  const size_t right = left + static_cast<size_t>(place.width);
  context.split(height, 3 * width, [&](size_t begin, size_t end) {
    auto draw = start();
    std::vector<float> taken(plan.take_row ? width : 0);
    for (size_t output_y = begin; output_y < end; ++output_y) {
      // Above the image this wraps around, and so is outside it too.
      const size_t y = output_y - place.top;
      for (size_t plane = 0; plane < plan.planes(); ++plane) {
        const size_t offset = (plane * height + output_y) * width;
        const MutableFloats row = plan.take_row ? MutableFloats{taken.data()} : output + offset;
        const float padding = plan.normalisation.padding_of(plane);
        if (y < static_cast<size_t>(place.height)) {
          loops.fill(padding, left, row);
          draw(y, plane, row + left);
          loops.fill(padding, width - right, row + right);
        } else {
          loops.fill(padding, width, row);
        }
        if (plan.take_row) (*plan.take_row)(taken.data(), offset);
      }
    }
  });
}

// For two taps on each axis, with a `draw(resized, y, plane, row)`.
template <class T, class Draw>
void draw_rows(const Context& context, const LetterboxPlan& plan, const PixelTaps<T>& columns,
               RowSampler<T> sample, MutableFloats output, const Draw& draw) {
  walk_rows(context, plan, output, [&] {
    return [&draw, resized = ResizedRows<T>(sample, plan.image, columns)](
               size_t y, size_t plane, MutableFloats row) mutable { draw(resized, y, plane, row); };
  });
}

// The same without vectors.
template <class T>
void draw_pixel_values(const LetterboxPlan& plan, const PixelTaps<T>& rows,
                       const PixelTaps<T>& columns, MutableFloats output) {
  const Image& image = plan.image;
  const Placement& place = plan.placement;
  size_t written = 0;
  for (size_t plane = 0; plane < plan.planes(); ++plane) {
    const uint8_t* bytes = image.bytes + image.channel_of(plane);
    for (int64_t y = -place.top; y < place.output_height - place.top; ++y) {
      for (int64_t x = -place.left; x < place.output_width - place.left; ++x) {
        const bool inside = y >= 0 && y < place.height && x >= 0 && x < place.width;
        output.set(written++,
                   inside ? plan.normalisation.apply(
                                pixel_value_at(bytes, image.row_stride, rows[y], columns[x]), plane)
                          : plan.normalisation.padding_of(plane));
      }
    }
  }
}

}  // namespace halfbox
