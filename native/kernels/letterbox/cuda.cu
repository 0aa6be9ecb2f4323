// The taps are worked out on the host, as OpenCV and Pillow do that in double precision.
#include "cuda/pack.cuh"
#include "kernels/cuda_kernels.h"
#include "kernels/letterbox/taps.h"
#include "kernels/letterbox/windows.h"

namespace halfbox::cuda {
namespace {

template <class Weight>
struct TappedLevels {
  __device__ float at(size_t plane, size_t y, size_t x) const {
    return level_at(picture.bytes + picture.channel_of(plane), picture.row_stride, rows[y],
                    columns[x]);
  }

  Picture picture;
  const PixelTap<Weight>*rows, *columns;
};

template <class Weight>
TappedLevels<Weight> upload_taps(const Stream& on, const Picture& picture,
                                 const PixelTaps<Weight>& rows, const PixelTaps<Weight>& columns) {
  std::vector<PixelTap<Weight>> both(rows.count + columns.count);
  for (size_t i = 0; i < both.size(); ++i)
    both[i] = i < rows.count ? rows[i] : columns[i - rows.count];
  const PixelTap<Weight>* taps = on.upload(both);
  return {picture, taps, taps + rows.count};
}

struct Windows {
  Windows(const Stream& on, const PixelWindows& table)
      : windows(on.upload(table.windows)), weights(on.upload(table.weights)) {}

  __device__ uint8_t blend(size_t position, const uint8_t* levels, size_t step) const {
    return windows[position].blend(weights, levels, step);
  }

  const PixelWindow* windows;
  const int32_t* weights;
};

// Writes three planes with the picture's height and the final width.
__global__ void narrow_rows(Picture picture, Windows columns, size_t width, uint8_t* narrowed) {
  const size_t y = thread_index() / width;
  const auto height = static_cast<size_t>(picture.height);
  if (y >= height) return;
  for (size_t plane = 0; plane < 3; ++plane) {
    const uint8_t* row = picture.bytes + y * picture.row_stride + picture.channel_of(plane);
    narrowed[plane * height * width + thread_index()] =
        columns.blend(thread_index() % width, row, picture.channels);
  }
}

struct WindowedLevels {
  __device__ float at(size_t plane, size_t y, size_t x) const {
    return rows.blend(y, narrowed + plane * plane_size + x, width);
  }

  Windows rows;
  const uint8_t* narrowed;
  size_t width, plane_size;
};

WindowedLevels resize_widths(const Stream& on, const Picture& picture, const Placement& place) {
  const auto width = static_cast<size_t>(place.width);
  const size_t plane_size = element_count({picture.height, place.width});
  auto* narrowed = on.workspace<uint8_t>(3 * plane_size);
  launch(on, threads_for(plane_size), narrow_rows, picture,
         Windows(on, {picture.width, place.width}), width, narrowed);
  return {Windows(on, {picture.height, place.height}), narrowed, width, plane_size};
}

// A thread draws one pack of a row, in all three planes, which read the same pixels.
template <class Levels, class T>
__global__ void draw_canvas(Levels levels, Placement place, Normalisation normalisation,
                            T* output) {
  const auto height = static_cast<size_t>(place.canvas_height);
  const auto width = static_cast<size_t>(place.canvas_width);
  const size_t groups = groups_of(Pack<T>::kSize, width);
  const size_t canvas_y = thread_index() / groups;
  const size_t canvas_x = thread_index() % groups * Pack<T>::kSize;
  if (canvas_y >= height) return;
  // Ahead of the picture these wrap around, and so are outside it too.
  const size_t y = canvas_y - place.top;
  HALFBOX_UNROLL
  for (size_t plane = 0; plane < 3; ++plane) {
    Pack<T> pack;
    HALFBOX_UNROLL
    for (uint32_t i = 0; i < Pack<T>::kSize; ++i) {
      const size_t x = canvas_x + i - place.left;
      const bool inside =
          y < static_cast<size_t>(place.height) && x < static_cast<size_t>(place.width);
      pack.set(i,
               normalisation.apply(inside ? levels.at(plane, y, x) : normalisation.padding, plane));
    }
    pack.store(output + (plane * height + canvas_y) * width + canvas_x, width - canvas_x);
  }
}

template <class Levels>
void draw(const Stream& on, const Levels& levels, const LetterboxPlan& plan, MutableFloats output) {
  const Placement& place = plan.placement;
  typed(output, [&](auto* canvas) {
    using T = Pointee<decltype(canvas)>;
    launch(on, threads_for(groups_of(Pack<T>::kSize, place.canvas_width) * place.canvas_height),
           draw_canvas<Levels, T>, levels, place, plan.normalisation, canvas);
  });
}

}  // namespace

void CudaKernels::letterbox(const LetterboxPlan& plan, PixelFilter filter,
                            MutableFloats output) const {
  const Picture& picture = plan.picture;
  const Placement& place = plan.placement;
  const auto draw_tapped = [&](const auto& rows, const auto& columns) {
    draw(stream_, upload_taps(stream_, picture, rows, columns), plan, output);
  };
  switch (filter) {
    case PixelFilter::kOpenCv:
      return draw_tapped(row_taps(picture.height, place.height),
                         column_taps(picture.width, place.width, picture.channels));
    case PixelFilter::kUnrounded:
      return draw_tapped(unrounded_taps(picture.height, place.height, 1),
                         unrounded_taps(picture.width, place.width, picture.channels));
    case PixelFilter::kPillow:
      return draw(stream_, resize_widths(stream_, picture, place), plan, output);
  }
}

}  // namespace halfbox::cuda
