// Exact products of bytes. It is included once for each set of dot products that a processor may
// have. `Products` adds those of one unit of a pixel and one of each channel's weights.
template <class Products, size_t kStep, size_t kUnrolled>
struct UnitTiles {
  template <size_t kVectors>
  struct Of {
    template <size_t kPixels>
    HALFBOX_APART static void run(const IntProduct& product, size_t block, size_t pixel) {
      const size_t depth = product.depth;
      const size_t block_weights = product.row_count * depth * kBlock;
      const int32_t* weights = product.weights + block * block_weights;
      IntVec sums[kPixels * kVectors];
      HALFBOX_UNROLLED
      for (size_t i = 0; i < kPixels * kVectors; ++i) {
        sums[i] = product.offsets ? load(product.offsets + block * kBlock + i % kVectors * kLanes)
                                  : splat_int(0);
      }
      const void* const* row = product.rows;
      const void* const* const last = row + product.row_count;
      const char* units = nullptr;
      const char* end = nullptr;
      do {
        if (units == end) {
          units = static_cast<const char*>(*row++) + 4 * pixel * kStep;
          end = units + 4 * depth;
        }
        hide_origin(units);
        HALFBOX_UNROLLED
        for (size_t i = 0; i < kUnrolled; ++i, units += 4, weights += kBlock)
          add(sums, units, weights, block_weights);
      } while (units != end || row != last);

      const size_t block_step = product.pixels * kBlock;
      int32_t* first =
          product.sums + (block - product.channels.first_block()) * block_step + pixel * kBlock;
      HALFBOX_UNROLLED
      for (size_t i = 0; i < kPixels * kVectors; ++i) {
        const size_t v = i % kVectors;
        store(first + v / kParts * block_step + i / kVectors * kBlock + v % kParts * kLanes,
              sums[i]);
      }
    }

    template <size_t kCount>
    HALFBOX_INLINE static void add(IntVec (&sums)[kCount], const char* units,
                                   const int32_t* weights, size_t block_weights) {
      IntVec factors[kVectors];
      HALFBOX_UNROLLED
      for (size_t v = 0; v < kVectors; ++v)
        factors[v] = load(weights + v / kParts * block_weights + v % kParts * kLanes);
      HALFBOX_UNROLLED
      for (size_t p = 0; p < kCount / kVectors; ++p) {
        int32_t unit = 0;
        std::memcpy(&unit, units + 4 * p * kStep, sizeof unit);
        const IntVec value = Products::prepare(splat_int(unit));
        HALFBOX_UNROLLED
        for (size_t v = 0; v < kVectors; ++v)
          Products::add(sums[p * kVectors + v], value, factors[v]);
      }
    }
  };
};

template <class Products, size_t kPixelUnits, size_t kUnrolled, size_t kBlocks>
void multiply_pixels(const IntProduct& product) {
  if (product.step == kPixelUnits) {
    cover_blocks<UnitTiles<Products, kPixelUnits, kUnrolled>::template Of, kBlocks>(
        product, product.pixels, product.channels);
  } else {
    cover_blocks<UnitTiles<Products, 2 * kPixelUnits, kUnrolled>::template Of, kBlocks>(
        product, product.pixels, product.channels);
  }
}

// Four channels take `kUnits`.
template <class Products, size_t kUnits>
void multiply_units(const IntProduct& product) {
  if (product.has_whole_blocks)
    return multiply_pixels<Products, 4 * kUnits, 4, kMostBlocks>(product);
  multiply_pixels<Products, kUnits, kUnits, 1>(product);
}
