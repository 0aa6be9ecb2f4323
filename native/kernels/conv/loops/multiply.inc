// Products in fp32.
template <size_t kStep>
struct FloatTiles {
  template <size_t kVectors>
  struct Of {
    template <size_t kPixels>
    HALFBOX_APART static void run(const Product& product, size_t block, size_t pixel) {
      const Patches& patches = product.patches;
      const size_t depth = patches.depth;
      const size_t block_weights = patches.row_count * depth * kBlock;
      Tile<kPixels, kVectors> tile{block * kBlock, pixel, {}};
      tile.start_with_bias(product.target);
      for (size_t row = 0; row < patches.row_count; ++row) {
        const float* input = static_cast<const float*>(patches.rows[row]) + pixel * kStep;
        const float* const end = input + (patches.used ? patches.used[row] : depth);
        const float* weights = product.weights + block * block_weights + row * depth * kBlock;
        do {
          // Neighbouring taps read the same pixels, which compilers would keep and then spill.
          hide_origin(input);
          Vec factors[kVectors];
          HALFBOX_UNROLLED
          for (size_t v = 0; v < kVectors; ++v)
            factors[v] = load(weights + v / kParts * block_weights + v % kParts * kLanes);
          HALFBOX_UNROLLED
          for (size_t p = 0; p < kPixels; ++p) {
            const Vec value = splat(input[p * kStep]);
            HALFBOX_UNROLLED
            for (size_t v = 0; v < kVectors; ++v)
              tile.at(p, v) = multiply_add(value, factors[v], tile.at(p, v));
          }
          weights += kBlock;
        } while (++input != end);
      }
      tile.finish(product.target);
      if constexpr (kVectors < kParts) tile.clear_rest(product.target);
    }
  };
};

void multiply(const Product& product) {
  const auto [step, pixels] = std::pair(product.patches.step, product.patches.pixels);
  const Channels channels = product.target.channels;
  if (step == kBlock) return cover_blocks<FloatTiles<kBlock>::Of>(product, pixels, channels);
  if (step == 2 * kBlock)
    return cover_blocks<FloatTiles<2 * kBlock>::Of>(product, pixels, channels);
  if (step == 2) return cover_blocks<FloatTiles<2>::Of, 1>(product, pixels, channels);
  cover_blocks<FloatTiles<1>::Of, 1>(product, pixels, channels);
}
