// Changes of layout, pooling and gates.

// Calls `Loop::run` with the input and the output in the type that they share.
template <class Loop, class... Arguments>
auto in_type_of(Floats input, MutableFloats output, Arguments... arguments) {
  if (input.type == FloatType::kFloat16)
    return Loop::run(static_cast<const Half*>(input.data), static_cast<Half*>(output.data),
                     arguments...);
  return Loop::run(static_cast<const float*>(input.data), static_cast<float*>(output.data),
                   arguments...);
}

struct BlockToNchw {
  template <class T>
  static size_t run(const T* block, T* nchw, size_t pixels, size_t channels) {
    const size_t whole = pixels / kLanes * kLanes;
    for (size_t pixel = 0; pixel < whole; pixel += kLanes) {
      for (size_t lane = 0; lane < channels; lane += kLanes) {
        Vec rows[kLanes];
        for (size_t i = 0; i < kLanes; ++i) rows[i] = load(block + (pixel + i) * kBlock + lane);
        transpose_square(rows);
        for (size_t i = 0; i < kLanes; ++i) {
          if (lane + i < channels) store(nchw + (lane + i) * pixels + pixel, rows[i]);
        }
      }
    }
    return whole;
  }
};

struct NchwToBlock {
  template <class T>
  static size_t run(const T* nchw, T* block, size_t pixels, size_t channels) {
    const size_t whole = pixels / kLanes * kLanes;
    for (size_t pixel = 0; pixel < whole; pixel += kLanes) {
      for (size_t lane = 0; lane < kBlock; lane += kLanes) {
        Vec rows[kLanes];
        for (size_t i = 0; i < kLanes; ++i)
          rows[i] = lane + i < channels ? load(nchw + (lane + i) * pixels + pixel) : splat(0.0F);
        transpose_square(rows);
        for (size_t i = 0; i < kLanes; ++i) store(block + (pixel + i) * kBlock + lane, rows[i]);
      }
    }
    return whole;
  }
};

size_t block_to_nchw(Floats block, size_t pixels, size_t channels, MutableFloats nchw) {
  return in_type_of<BlockToNchw>(block, nchw, pixels, channels);
}

size_t nchw_to_block(Floats nchw, size_t pixels, size_t channels, MutableFloats block) {
  return in_type_of<NchwToBlock>(nchw, block, pixels, channels);
}

template <Pooling kPooling>
struct Pool {
  HALFBOX_INLINE static Vec join(Vec so_far, Vec value) {
    return kPooling == Pooling::kMax ? higher_number(value, so_far) : so_far + value;
  }

  template <class T>
  static void run(const T* input, T* output, const PoolJob job) {
    for (size_t row = 0; row < job.output_extent.height; ++row) {
      const auto [top, bottom] = job.window.covered(row, job.extent.height);
      for (size_t column = 0; column < job.output_extent.width; ++column, output += kBlock) {
        const auto [left, right] = job.window.covered(column, job.extent.width);
        Vec joined[kParts];
        for (Vec& each : joined) each = splat(kPooling == Pooling::kMax ? kRemovedScore : 0.0F);
        for (size_t y = top; y < bottom; ++y) {
          const T* line = input + y * job.extent.width * kBlock;
          for (const T* at = line + left * kBlock; at != line + right * kBlock; at += kBlock) {
            for (size_t v = 0; v < kParts; ++v) joined[v] = join(joined[v], load(at + v * kLanes));
          }
        }
        const Vec share = splat(1 / static_cast<float>((bottom - top) * (right - left)));
        for (size_t v = 0; v < kParts; ++v)
          store(output + v * kLanes, kPooling == Pooling::kMax ? joined[v] : joined[v] * share);
      }
    }
  }
};

void pool(const PoolJob& job) {
  if (job.pooling == Pooling::kMax)
    return in_type_of<Pool<Pooling::kMax>>(job.input, job.output, job);
  in_type_of<Pool<Pooling::kAverage>>(job.input, job.output, job);
}

struct SumPixels {
  template <class T>
  static void run(const T* block, T* /*unused*/, size_t pixels, float* output) {
    Vec sums[kParts];
    for (Vec& sum : sums) sum = splat(0.0F);
    for (const T* end = block + pixels * kBlock; block != end; block += kBlock) {
      for (size_t v = 0; v < kParts; ++v) sums[v] = sums[v] + load(block + v * kLanes);
    }
    for (size_t v = 0; v < kParts; ++v) store(output + v * kLanes, sums[v]);
  }
};

void sum_pixels(Floats block, size_t pixels, float* sums) {
  in_type_of<SumPixels>(block, {}, pixels, sums);
}

struct Combine {
  template <class T>
  static void run(const T* a, T* output, const CombineJob job) {
    const T* b = static_cast<const T*>(job.b.data);
    for (const T* end = output + job.pixels * kBlock; output != end; output += kBlock) {
      for (size_t lane = 0; lane < kBlock; lane += kLanes) {
        const Vec first = load(a + lane);
        const Vec second = load(b + lane);
        store(output + lane, job.combining == Combining::kAdd ? first + second : first * second);
      }
      a += job.a_step;
      b += job.b_step;
    }
  }
};

void combine(const CombineJob& job) { in_type_of<Combine>(job.a, job.output, job); }

struct GatherLanes {
  // Takes some of an output vector's lanes from one vector of the source.
  template <class T>
  struct Step {
    IntVec lanes;
    Mask taken;
    const T* source;
  };

  template <class T>
  static size_t plan(const GatherJob& job, size_t first, Step<T>* steps) {
    size_t count = 0;
    for (size_t i = 0; i < job.count * kParts; ++i) {
      const LaneMove& move = job.moves[i / kParts];
      const auto start = static_cast<int32_t>(i % kParts * kLanes);
      int32_t lanes[kLanes];
      float is_taken[kLanes];
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const int32_t within = move.lanes[first + lane] - start;
        const bool is_inside = within >= 0 && within < static_cast<int32_t>(kLanes);
        lanes[lane] = is_inside ? within : 0;
        is_taken[lane] = is_inside ? 1 : 0;
      }
      const Mask taken = load(is_taken) > splat(0.0F);
      if (any(taken))
        steps[count++] = {load(lanes), taken, static_cast<const T*>(move.source.data) + start};
    }
    return count;
  }

  template <class T>
  static void run(const T* /*unused*/, T* output, const GatherJob& job) {
    Step<T> steps[kParts][kLanes];
    size_t counts[kParts];
    for (size_t v = 0; v < kParts; ++v) counts[v] = plan(job, v * kLanes, steps[v]);
    for (size_t at = 0, end = job.pixels * kBlock; at < end; at += kBlock) {
      for (size_t v = 0; v < kParts; ++v) {
        Vec value = splat(0.0F);
        for (const Step<T>* step = steps[v]; step != steps[v] + counts[v]; ++step)
          value = select(step->taken, shuffle(load(step->source + at), step->lanes), value);
        store(output + at + v * kLanes, value);
      }
    }
  }
};

void gather_lanes(const GatherJob& job) { in_type_of<GatherLanes>(job.output, job.output, job); }

template <class T>
void flag_typed(const T* block, size_t pixels, const float* floors, uint8_t* flags) {
  for (size_t pixel = 0; pixel < pixels; ++pixel, block += kBlock) {
    Mask above = load_number(block) > load(floors);
    for (size_t lane = kLanes; lane < kBlock; lane += kLanes)
      above = above | (load_number(block + lane) > load(floors + lane));
    if (any(above)) flags[pixel] = 1;
  }
}

void flag_pixels(Floats block, bool holds_bytes, size_t pixels, const float* floors,
                 uint8_t* flags) {
  if (holds_bytes)
    return flag_typed(static_cast<const uint8_t*>(block.data), pixels, floors, flags);
  if (block.type == FloatType::kFloat16)
    return flag_typed(static_cast<const Half*>(block.data), pixels, floors, flags);
  flag_typed(static_cast<const float*>(block.data), pixels, floors, flags);
}

struct Widen {
  template <class T>
  static void run(const T* values, T* /*unused*/, size_t count, float* output) {
    for (size_t at = 0; at < count; at += kBlock) {
      for (size_t v = 0; v < kParts; ++v)
        store(output + at + v * kLanes, load(values + at + v * kLanes));
    }
  }
};

void widen(Floats values, size_t count, float* output) {
  in_type_of<Widen>(values, {}, count, output);
}
