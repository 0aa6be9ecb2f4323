// Quantised values on their way to a product, and through a table.

void look_up(const uint8_t* bytes, size_t count, const ByteTable& table, uint8_t* output) {
  constexpr size_t kBytes = 4 * kLanes;
  const ByteLookUp vectors(table.data());
  size_t at = 0;
  for (; at + kBytes <= count; at += kBytes) vectors.apply(bytes + at, output + at);
  for (; at < count; ++at) output[at] = table[bytes[at]];
}

// Plain loops like this one become vector code for the instruction set that they are compiled for.
template <class T>
void widen_bytes(const uint8_t* HALFBOX_RESTRICT bytes, size_t count, int32_t zero,
                 T* HALFBOX_RESTRICT output) {
  for (size_t i = 0; i < count; ++i) output[i] = static_cast<T>(bytes[i] - zero);
}

void interleave_bytes(const std::array<const uint8_t*, 4>& rows, size_t count,
                      uint8_t* HALFBOX_RESTRICT pixels) {
  const auto [a, b, c, d] = rows;
  for (size_t x = 0; x < count; ++x) {
    pixels[4 * x] = a[x];
    pixels[4 * x + 1] = b[x];
    pixels[4 * x + 2] = c[x];
    pixels[4 * x + 3] = d[x];
  }
}

void round_to_bytes(const float* values, size_t count, Quantisation to, uint8_t* bytes) {
  const Vec to_steps = splat(1 / to.scale);
  size_t at = 0;
  for (; at + 4 * kLanes <= count; at += 4 * kLanes) {
    Vec steps[4];
    for (size_t i = 0; i < 4; ++i)
      steps[i] = min(splat(256.0F), load(values + at + i * kLanes) * to_steps);
    store_rounded_bytes(bytes + at, steps, to.zero);
  }
  for (; at < count; ++at) bytes[at] = to.byte_of(values[at]);
}

void interleave(const PlaneRows& rows, uint8_t* pixels) {
  constexpr size_t kRun = 512;
  alignas(64) uint8_t rounded[4][kRun];
  for (size_t x = 0; x < rows.width; x += kRun) {
    const size_t count = std::min(kRun, rows.width - x);
    // A missing channel meets weights of zero, so the first stands in for it.
    std::array<const uint8_t*, 4> sources{};
    for (size_t c = 0; c < 4; ++c) {
      const size_t at = c * rows.channel_step + x;
      if (c >= rows.channels) {
        sources[c] = sources[0];
      } else if (rows.rounding) {
        round_to_bytes(static_cast<const float*>(rows.first) + at, count, *rows.rounding,
                       rounded[c]);
        sources[c] = rounded[c];
      } else {
        sources[c] = static_cast<const uint8_t*>(rows.first) + at;
      }
    }
    interleave_bytes(sources, count, pixels + 4 * x);
  }
}
