// Products in 16-bit integers. It is included once for each add_pair_products that a processor may
// have, in a namespace with that.
template <size_t kBlocks>
struct Int16Tiles {
  template <size_t kPixels>
  HALFBOX_APART static void run(const Int16Product& product, size_t block, size_t pixel) {
    constexpr size_t kVectors = kBlocks * kParts;
    const size_t block_weights = product.chunks * kPairs * kBlock;
    const int32_t* weights = product.weights + block * block_weights;
    const int32_t* chunk = product.patches.pairs + pixel * kPairs;
    IntVec sums[kPixels * kVectors];
    for (IntVec& sum : sums) sum = splat_int(0);
    for (size_t left = product.chunks; left > 0; --left, chunk += product.patches.chunk_step) {
      HALFBOX_UNROLLED
      for (size_t pair = 0; pair < kPairs; ++pair, weights += kBlock) {
        IntVec factors[kVectors];
        for (size_t v = 0; v < kVectors; ++v)
          factors[v] = load(weights + v / kParts * block_weights + v % kParts * kLanes);
        HALFBOX_UNROLLED
        for (size_t p = 0; p < kPixels; ++p) {
          const IntVec value = splat_int(chunk[p * kPairs + pair]);
          for (size_t v = 0; v < kVectors; ++v)
            add_pair_products(sums[p * kVectors + v], value, factors[v]);
        }
      }
    }
    Tile<kPixels, kVectors> tile{block * kBlock, pixel, {}};
    HALFBOX_UNROLLED
    for (size_t v = 0; v < kVectors; ++v) {
      const Vec weight_scale = load(product.weight_scales + tile.lane + v * kLanes);
      const Vec bias = tile.bias(product.target, v);
      HALFBOX_UNROLLED
      for (size_t p = 0; p < kPixels; ++p) {
        const Vec scaled =
            signed_to_floats(sums[p * kVectors + v]) * splat(product.patches.scales[pixel + p]);
        tile.at(p, v) = multiply_add(scaled, weight_scale, bias);
      }
    }
    tile.finish(product.target);
  }
};

void multiply_int16(const Int16Product& product) {
  cover_blocks<Int16Tiles>(product, product.pixels);
}
