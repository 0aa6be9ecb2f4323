constexpr size_t kParts = kBlock / kLanes;
// Three quarters of the registers hold sums.
constexpr size_t kSums = kRegisters * 3 / 4;
constexpr size_t kMostBlocks = kParts == 1 ? 4 : 1;

template <size_t kStep, size_t kBlocks, size_t kPixels>
void multiply_tile(const Product& product, size_t block, size_t pixel) {
  constexpr size_t kVectors = kBlocks * kParts;
  const size_t depth = product.depth;
  const size_t block_weights = product.row_count * depth * kBlock;
  Vec sums[kPixels][kVectors];
  for (size_t v = 0; v < kVectors; ++v) {
    const Vec bias = product.bias ? load(product.bias + block * kBlock + v * kLanes) : splat(0.0F);
    for (size_t p = 0; p < kPixels; ++p) sums[p][v] = bias;
  }
  const float* weights = product.weights + block * block_weights;
  for (size_t row = 0; row < product.row_count; ++row) {
    const float* input = product.rows[row] + pixel * kStep;
    const float* const end = input + depth;
    do {
      Vec factors[kVectors];
      for (size_t v = 0; v < kVectors; ++v) {
        factors[v] = load(weights + v / kParts * block_weights + v % kParts * kLanes);
      }
      for (size_t p = 0; p < kPixels; ++p) {
        const Vec value = splat(input[p * kStep]);
        for (size_t v = 0; v < kVectors; ++v)
          sums[p][v] = multiply_add(value, factors[v], sums[p][v]);
      }
      weights += kBlock;
    } while (++input != end);
  }
  const size_t block_step = product.output_block_step;
  float* output = product.output + block * block_step + pixel * kBlock;
  for (size_t v = 0; v < kVectors; ++v) {
    for (size_t p = 0; p < kPixels; ++p) {
      store(output + v / kParts * block_step + p * kBlock + v % kParts * kLanes, sums[p][v]);
    }
  }
}

// The last tile overlaps the one before it, rather than reach past the end.
template <size_t kStep, size_t kBlocks>
void multiply_blocks(const Product& product, size_t block) {
  constexpr size_t kWide = std::min<size_t>(12, kSums / (kBlocks * kParts));
  constexpr size_t kNarrow = kWide / 2;
  const size_t pixels = product.pixels;
  for (size_t pixel = 0; pixel < pixels;) {
    if (pixels - pixel > kNarrow && pixels >= kWide) {
      multiply_tile<kStep, kBlocks, kWide>(product, block, std::min(pixel, pixels - kWide));
      pixel += kWide;
    } else if (pixels >= kNarrow) {
      multiply_tile<kStep, kBlocks, kNarrow>(product, block, std::min(pixel, pixels - kNarrow));
      pixel += kNarrow;
    } else {
      multiply_tile<kStep, kBlocks, 1>(product, block, pixel++);
    }
  }
}

template <size_t kStep, size_t kBlocks = kMostBlocks>
void multiply_from(const Product& product, size_t block) {
  // One block alone is the slowest, so five go as three and two.
  for (; product.blocks - block >= kBlocks && (kBlocks < 4 || product.blocks - block != 5);
       block += kBlocks) {
    multiply_blocks<kStep, kBlocks>(product, block);
  }
  if constexpr (kBlocks > 1) multiply_from<kStep, kBlocks - 1>(product, block);
}

void multiply(const Product& product) {
  if (product.step == kBlock) return multiply_from<kBlock>(product, 0);
  if (product.step == 2 * kBlock) return multiply_from<2 * kBlock>(product, 0);
  if (product.step == 2) return multiply_from<2, 1>(product, 0);
  multiply_from<1, 1>(product, 0);
}

template <size_t kPixels>
void multiply_depthwise_tile(const Product& product, size_t pixel, size_t lane) {
  Vec sums[kPixels];
  for (Vec& sum : sums) sum = load(product.bias + lane);
  const float* weights = product.weights + lane;
  for (size_t row = 0; row < product.row_count; ++row) {
    const float* input = product.rows[row] + pixel * product.step + lane;
    for (size_t tap = 0; tap < product.depth; ++tap, weights += kBlock, input += kBlock) {
      const Vec factor = load(weights);
      for (size_t p = 0; p < kPixels; ++p)
        sums[p] = multiply_add(load(input + p * product.step), factor, sums[p]);
    }
  }
  for (size_t p = 0; p < kPixels; ++p) store(product.output + (pixel + p) * kBlock + lane, sums[p]);
}

void multiply_depthwise(const Product& product) {
  constexpr size_t kWide = 5;
  for (size_t lane = 0; lane < kBlock; lane += kLanes) {
    size_t pixel = 0;
    for (; pixel + kWide <= product.pixels; pixel += kWide)
      multiply_depthwise_tile<kWide>(product, pixel, lane);
    for (; pixel < product.pixels; ++pixel) multiply_depthwise_tile<1>(product, pixel, lane);
  }
}
