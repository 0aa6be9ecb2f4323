// With the usual windows, each input is loaded once for all the taps of a row that read it. A
// `kSize` of 0 is any window.
template <size_t kSize, size_t kStride>
struct DepthwiseTiles {
  template <size_t kPixels>
  HALFBOX_APART static void run(const DepthwiseRow& job, size_t pixel) {
    const size_t lanes = std::min(kBlock, job.target.channels.end - job.block * kBlock);
    if (kParts > 1 && lanes <= kBlock - kLanes)
      Tile<kPixels, 1>{job.block * kBlock, pixel, {}}.clear_rest(job.target);
    for (size_t lane = 0; lane < lanes; lane += kLanes) {
      Tile<kPixels, 1> tile{job.block * kBlock + lane, pixel, {}};
      tile.start_with_bias(job.target);
      const size_t size = kSize > 0 ? kSize : job.window.kernel_size;
      const size_t stride = kSize > 0 ? kStride : job.window.stride;
      for (size_t row = 0; row < size; ++row) {
        const float* input =
            static_cast<const float*>(job.rows[row]) + pixel * stride * kBlock + lane;
        const float* weights = job.weights + row * size * kBlock + lane;
        if constexpr (kSize > 0) {
          add_usual_row(tile.sums, input, weights);
        } else {
          add_any_row(tile.sums, input, weights, job.window);
        }
      }
      tile.finish(job.target);
    }
  }

  template <size_t kPixels>
  HALFBOX_INLINE static void add_usual_row(Vec (&sums)[kPixels], const float* input,
                                           const float* weights) {
    Vec factors[kSize];
    for (size_t tap = 0; tap < kSize; ++tap) factors[tap] = load(weights + tap * kBlock);
    HALFBOX_UNROLLED
    for (size_t x = 0; x < (kPixels - 1) * kStride + kSize; ++x) {
      const Vec value = load(input + x * kBlock);
      HALFBOX_UNROLLED
      for (size_t tap = x % kStride; tap < kSize; tap += kStride) {
        const size_t p = (x - tap) / kStride;
        if (tap <= x && p < kPixels) sums[p] = multiply_add(value, factors[tap], sums[p]);
      }
    }
  }

  template <size_t kPixels>
  HALFBOX_INLINE static void add_any_row(Vec (&sums)[kPixels], const float* input,
                                         const float* weights, const Window& window) {
    for (size_t tap = 0; tap < window.kernel_size; ++tap, input += window.dilation * kBlock) {
      const Vec factor = load(weights + tap * kBlock);
      for (size_t p = 0; p < kPixels; ++p)
        sums[p] = multiply_add(load(input + p * window.stride * kBlock), factor, sums[p]);
    }
  }
};

template <size_t kSize, size_t kStride>
void multiply_depthwise_as(const DepthwiseRow& row) {
  cover_run<DepthwiseTiles<kSize, kStride>, 10, 7>(row.pixels, row);
}

void multiply_depthwise(const DepthwiseRow& row) {
  const size_t size = row.window.dilation == 1 ? row.window.kernel_size : 0;
  const bool skips = row.window.stride == 2;
  if (size == 3) return skips ? multiply_depthwise_as<3, 2>(row) : multiply_depthwise_as<3, 1>(row);
  if (size == 5) return skips ? multiply_depthwise_as<5, 2>(row) : multiply_depthwise_as<5, 1>(row);
  multiply_depthwise_as<0, 1>(row);
}
