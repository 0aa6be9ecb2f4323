// Walking the canvas, which every kind of resizing does alike.
#pragma once

#include <cstring>

#include "kernels/letterbox/letterbox.h"
#include "kernels/vector_loops.h"

namespace halfbox {

// Source rows resized along their length, as three planes. Neighbouring output rows mostly read
// the same two, so the latest even and the latest odd row are kept.
template <class T>
class ResizedRows {
 public:
  ResizedRows(RowSampler<T> sample, const Picture& picture, const PixelTaps<T>& columns)
      : sample_(sample), picture_(picture), columns_(columns), sums_(6 * columns.first.size()) {}

  const T* get(int32_t y, size_t plane) {
    const size_t slot = static_cast<size_t>(y) % 2;
    T* planes = sums_.data() + slot * 3 * columns_.first.size();
    if (held_[slot] != y) {
      const std::array<int, 3> channels{picture_.channel_of(0), picture_.channel_of(1),
                                        picture_.channel_of(2)};
      sample_(readable_row(y), columns_, channels, planes);
      held_[slot] = y;
    }
    return planes + plane * columns_.first.size();
  }

 private:
  // Each pixel is read as four bytes, which near the end of the picture would pass its last byte.
  const uint8_t* readable_row(int32_t y) {
    const auto start = static_cast<size_t>(y * picture_.row_stride);
    const auto length = static_cast<size_t>(picture_.width * picture_.channels);
    if (start + length + 3 <= picture_.byte_count) return picture_.bytes + start;
    padded_.resize(length + 3);
    std::memcpy(padded_.data(), picture_.bytes + start, length);
    return padded_.data();
  }

  RowSampler<T> sample_;
  const Picture& picture_;
  const PixelTaps<T>& columns_;
  std::vector<T> sums_;
  std::array<int32_t, 2> held_{-1, -1};
  std::vector<uint8_t> padded_;
};

// `draw(resized, y, plane, row)` writes the picture's part of one row.
template <class T, class Draw>
void draw_rows(const Context& context, const LetterboxPlan& plan, const PixelTaps<T>& columns,
               RowSampler<T> sample, MutableFloats output, const Draw& draw) {
  const VectorLoops& loops = *context.loops;
  const Placement& place = plan.placement;
  const auto height = static_cast<size_t>(place.canvas_height);
  const auto width = static_cast<size_t>(place.canvas_width);
  const auto left = static_cast<size_t>(place.left);
  const size_t right = left + columns.count;
  context.split(height, 3 * width, [&](size_t begin, size_t end) {
    ResizedRows<T> resized(sample, plan.picture, columns);
    for (size_t canvas_y = begin; canvas_y < end; ++canvas_y) {
      // Above the picture this wraps around, and so is outside it too.
      const size_t y = canvas_y - place.top;
      for (size_t plane = 0; plane < 3; ++plane) {
        const MutableFloats row = output + (plane * height + canvas_y) * width;
        const float padding = plan.normalisation.apply(plan.normalisation.padding, plane);
        if (y >= static_cast<size_t>(place.height)) {
          loops.fill(padding, width, row);
          continue;
        }
        loops.fill(padding, left, row);
        draw(resized, y, plane, row + left);
        loops.fill(padding, width - right, row + right);
      }
    }
  });
}

// The same without vectors.
template <class T>
void draw_levels(const LetterboxPlan& plan, const PixelTaps<T>& rows, const PixelTaps<T>& columns,
                 MutableFloats output) {
  const Picture& picture = plan.picture;
  const Placement& place = plan.placement;
  size_t written = 0;
  for (size_t plane = 0; plane < 3; ++plane) {
    const uint8_t* bytes = picture.bytes + picture.channel_of(plane);
    for (int64_t y = -place.top; y < place.canvas_height - place.top; ++y) {
      for (int64_t x = -place.left; x < place.canvas_width - place.left; ++x) {
        const bool inside = y >= 0 && y < place.height && x >= 0 && x < place.width;
        const float level = inside ? level_at(bytes, picture.row_stride, rows[y], columns[x])
                                   : plan.normalisation.padding;
        output.set(written++, plan.normalisation.apply(level, plane));
      }
    }
  }
}

}  // namespace halfbox
