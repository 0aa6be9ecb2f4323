// Products in 16-bit integers. It is included once for each add_pair_products that a processor may
// have, in a namespace with that.
template <size_t kPixels, size_t kVectors>
struct Int16Sums {
  IntVec sums[kPixels * kVectors];

  HALFBOX_INLINE Int16Sums() {
    HALFBOX_UNROLLED
    for (IntVec& sum : sums) sum = splat_int(0);
  }

  // One pair of each pixel, times its weights for every channel.
  template <size_t kPixelStep>
  HALFBOX_INLINE void add(const int32_t* pairs, const int32_t* weights, size_t block_weights) {
    IntVec factors[kVectors];
    HALFBOX_UNROLLED
    for (size_t v = 0; v < kVectors; ++v)
      factors[v] = load(weights + v / kParts * block_weights + v % kParts * kLanes);
    HALFBOX_UNROLLED
    for (size_t p = 0; p < kPixels; ++p) {
      const IntVec value = splat_int(pairs[p * kPixelStep]);
      HALFBOX_UNROLLED
      for (size_t v = 0; v < kVectors; ++v)
        add_pair_products(sums[p * kVectors + v], value, factors[v]);
    }
  }

  template <bool kScalesPixels>
  HALFBOX_INLINE void finish(const Target& target, size_t block, size_t pixel,
                             const float* channel_scales, const float* pixel_scales) {
    Tile<kPixels, kVectors> tile{block * kBlock, pixel, {}};
    HALFBOX_UNROLLED
    for (size_t v = 0; v < kVectors; ++v) {
      const Vec scale = load(channel_scales + tile.lane + v * kLanes);
      const Vec bias = tile.bias(target, v);
      HALFBOX_UNROLLED
      for (size_t p = 0; p < kPixels; ++p) {
        Vec sum = signed_to_floats(sums[p * kVectors + v]);
        if constexpr (kScalesPixels) sum = sum * splat(pixel_scales[pixel + p]);
        tile.at(p, v) = multiply_add(sum, scale, bias);
      }
    }
    tile.finish(target);
    if constexpr (kVectors < kParts) tile.clear_rest(target);
  }
};

template <size_t kVectors>
struct Int16Tiles {
  template <size_t kPixels>
  HALFBOX_APART static void run(const Int16Product& product, size_t block, size_t pixel) {
    const size_t block_weights = product.chunks * kPairs * kBlock;
    const int32_t* weights = product.weights + block * block_weights;
    const int32_t* chunk = product.patches.pairs + pixel * kPairs;
    Int16Sums<kPixels, kVectors> sums;
    for (size_t left = product.chunks; left > 0; --left, chunk += product.patches.chunk_step) {
      HALFBOX_UNROLLED
      for (size_t pair = 0; pair < kPairs; ++pair, weights += kBlock)
        sums.template add<kPairs>(chunk + pair, weights, block_weights);
    }
    sums.template finish<true>(product.target, block, pixel, product.weight_scales,
                               product.patches.scales);
  }
};

template <size_t kVectors>
struct StemTiles {
  template <size_t kPixels>
  HALFBOX_APART static void run(const StemProduct& product, size_t block, size_t pixel) {
    const size_t depth = product.depth;
    const size_t block_weights = product.row_count * depth * kBlock;
    const int32_t* weights = product.weights + block * block_weights;
    Int16Sums<kPixels, kVectors> sums;
    for (size_t row = 0; row < product.row_count; ++row) {
      const int32_t* pairs = product.rows[row] + pixel;
      const int32_t* const end = pairs + depth;
      do {
        hide_origin(pairs);
        sums.template add<1>(pairs, weights, block_weights);
        weights += kBlock;
      } while (++pairs != end);
    }
    sums.template finish<false>(product.target, block, pixel, product.scales, nullptr);
  }
};

void multiply_int16(const Int16Product& product) {
  cover_blocks<Int16Tiles>(product, product.pixels, product.target.channels);
}

void multiply_stem(const StemProduct& product) {
  cover_blocks<StemTiles, std::min<size_t>(kMostBlocks, 2)>(product, product.pixels,
                                                            product.target.channels);
}

constexpr Int16Loops kInt16Loops{multiply_int16, multiply_stem};
