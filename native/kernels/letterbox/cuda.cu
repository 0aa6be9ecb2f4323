// The taps are worked out on the host, as OpenCV and Pillow do that in double precision.
#include "cuda/pack.cuh"
#include "kernels/cuda_kernels.h"
#include "kernels/letterbox/area.h"
#include "kernels/letterbox/cubic.h"
#include "kernels/letterbox/grey.h"
#include "kernels/letterbox/taps.h"
#include "kernels/letterbox/windows.h"

namespace halfbox::cuda {
namespace {

template <class Tap>
struct TappedValues {
  __device__ float at(size_t plane, size_t y, size_t x) const {
    return pixel_value_at(image.bytes + image.channel_of(plane), image.row_stride, rows[y],
                          columns[x]);
  }

  Image image;
  const Tap *rows, *columns;
};

template <class Weight>
TappedValues<PixelTap<Weight>> upload_taps(const Stream& on, const Image& image,
                                           const PixelTaps<Weight>& rows,
                                           const PixelTaps<Weight>& columns) {
  std::vector<PixelTap<Weight>> both(rows.count + columns.count);
  for (size_t i = 0; i < both.size(); ++i)
    both[i] = i < rows.count ? rows[i] : columns[i - rows.count];
  const PixelTap<Weight>* taps = on.upload(both);
  return {image, taps, taps + rows.count};
}

TappedValues<CubicTap> upload_cubic_taps(const Stream& on, const Image& image,
                                         const Placement& place) {
  return {image, on.upload(cubic_taps(image.height, place.height, 1)),
          on.upload(cubic_taps(image.width, place.width, image.channels))};
}

struct AreaValues {
  __device__ float at(size_t plane, size_t y, size_t x) const {
    return windows.pixel_value_at(image.bytes + image.channel_of(plane), image.row_stride,
                                  image.channels, y, x);
  }

  Image image;
  AreaWindows windows;
};

AreaValues upload_area_taps(const Stream& on, const LetterboxPlan& plan) {
  const Image& image = plan.image;
  const bool whole = plan.has_whole_factors();
  const auto upload = [&](const AreaTaps& taps) {
    AreaAxis axis = taps.axis();
    axis.first = on.upload(taps.first);
    axis.weights = on.upload(taps.weights);
    return axis;
  };
  return {image,
          {upload({image.height, plan.placement.height, 1, whole}),
           upload({image.width, plan.placement.width, image.channels, whole}), whole}};
}

__global__ void convert_to_grey(Image image, GreyWeights weights, uint8_t* grey) {
  const auto width = static_cast<size_t>(image.width);
  const size_t y = thread_index() / width;
  if (y >= static_cast<size_t>(image.height)) return;
  grey[thread_index()] =
      weights.apply(image.bytes + y * image.row_stride + thread_index() % width * image.channels);
}

struct Windows {
  Windows(const Stream& on, const PixelWindows& table)
      : windows(on.upload(table.windows)), weights(on.upload(table.weights)) {}

  __device__ uint8_t blend(size_t position, const uint8_t* values, size_t step) const {
    return windows[position].blend(weights, values, step);
  }

  const PixelWindow* windows;
  const int32_t* weights;
};

// Writes three planes with the image's height and the final width.
__global__ void narrow_rows(Image image, Windows columns, size_t width, uint8_t* narrowed) {
  const size_t y = thread_index() / width;
  const auto height = static_cast<size_t>(image.height);
  if (y >= height) return;
  for (size_t plane = 0; plane < 3; ++plane) {
    const uint8_t* row = image.bytes + y * image.row_stride + image.channel_of(plane);
    narrowed[plane * height * width + thread_index()] =
        columns.blend(thread_index() % width, row, image.channels);
  }
}

struct WindowedValues {
  __device__ float at(size_t plane, size_t y, size_t x) const {
    return rows.blend(y, narrowed + plane * plane_size + x, width);
  }

  Windows rows;
  const uint8_t* narrowed;
  size_t width, plane_size;
};

WindowedValues resize_widths(const Stream& on, const Image& image, const Placement& place) {
  const auto width = static_cast<size_t>(place.width);
  const size_t plane_size = element_count({image.height, place.width});
  auto* narrowed = on.workspace<uint8_t>(3 * plane_size);
  launch(on, threads_for(plane_size), narrow_rows, image, Windows(on, {image.width, place.width}),
         width, narrowed);
  return {Windows(on, {image.height, place.height}), narrowed, width, plane_size};
}

// A thread draws one pack of a row, in all planes, which read the same pixels.
template <class Values, class T>
__global__ void draw_output(Values values, Placement place, Normalisation normalisation,
                            size_t planes, T* output) {
  const auto height = static_cast<size_t>(place.output_height);
  const auto width = static_cast<size_t>(place.output_width);
  const size_t groups = groups_of(Pack<T>::kSize, width);
  const size_t output_y = thread_index() / groups;
  const size_t output_x = thread_index() % groups * Pack<T>::kSize;
  if (output_y >= height) return;
  // Ahead of the image these wrap around, and so are outside it too.
  const size_t y = output_y - place.top;
  HALFBOX_UNROLL
  for (size_t plane = 0; plane < 3; ++plane) {
    if (plane >= planes) break;
    Pack<T> pack;
    HALFBOX_UNROLL
    for (uint32_t i = 0; i < Pack<T>::kSize; ++i) {
      const size_t x = output_x + i - place.left;
      const bool inside =
          y < static_cast<size_t>(place.height) && x < static_cast<size_t>(place.width);
      pack.set(i, inside ? normalisation.apply(values.at(plane, y, x), plane)
                         : normalisation.padding_of(plane));
    }
    pack.store(output + (plane * height + output_y) * width + output_x, width - output_x);
  }
}

template <class Values>
void draw(const Stream& on, const Values& values, const LetterboxPlan& plan, MutableFloats output) {
  const Placement& place = plan.placement;
  typed(output, [&](auto* target) {
    using T = Pointee<decltype(target)>;
    launch(on, threads_for(groups_of(Pack<T>::kSize, place.output_width) * place.output_height),
           draw_output<Values, T>, values, place, plan.normalisation, plan.planes(), target);
  });
}

LetterboxPlan in_grey(const Stream& stream, const LetterboxPlan& plan) {
  const size_t count = element_count({plan.image.height, plan.image.width});
  auto* copy = stream.workspace<uint8_t>(count);
  launch(stream, threads_for(count), convert_to_grey, plan.image, GreyWeights(plan), copy);
  return with_grey_copy(plan, copy);
}

}  // namespace

void CudaKernels::letterbox(const LetterboxPlan& given, PixelFilter filter,
                            MutableFloats output) const {
  const LetterboxPlan plan = given.needs_grey_copy() ? in_grey(stream_, given) : given;
  const Image& image = plan.image;
  const Placement& place = plan.placement;
  const auto draw_tapped = [&](const auto& rows, const auto& columns) {
    draw(stream_, upload_taps(stream_, image, rows, columns), plan, output);
  };
  switch (filter) {
    case PixelFilter::kOpenCv:
      if (plan.mode == OpenCvMode::kCubic)
        return draw(stream_, upload_cubic_taps(stream_, image, place), plan, output);
      if (plan.mode == OpenCvMode::kArea)
        return draw(stream_, upload_area_taps(stream_, plan), plan, output);
      return draw_tapped(row_taps(image.height, place.height, plan.mode),
                         column_taps(image.width, place.width, image.channels, plan.mode));
    case PixelFilter::kUnrounded:
      return draw_tapped(unrounded_taps(image.height, place.height, 1),
                         unrounded_taps(image.width, place.width, image.channels));
    case PixelFilter::kPillow:
      return draw(stream_, resize_widths(stream_, image, place), plan, output);
  }
}

}  // namespace halfbox::cuda
