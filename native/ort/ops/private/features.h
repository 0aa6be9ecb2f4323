// What the private operators share. Their features are NCHWc, [batch, blocks, height, width, 16] in
// fp32 or fp16. They appear only inside a session, so no stored model depends on them.
#pragma once

#include <vector>

#include "kernels/conv/nchwc.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {

// Features that are joined from a segment of each of several inputs.
class Features {
 public:
  Features(const Attributes& attributes, const char* name, size_t first_input);

  bool empty() const { return segments_.empty(); }
  size_t end_input() const { return first_input_ + segments_.size(); }
  const std::vector<size_t>& block_channels() const { return block_channels_; }

  // One for each image.
  std::vector<NchwcView> read(const Call& call) const;

 private:
  // Some of one input's channels, from the start of a block.
  struct Segment {
    size_t first_block, channels;
  };

  size_t first_input_;
  std::vector<Segment> segments_;
  std::vector<size_t> block_channels_;
};

// For an operator that has no other inputs.
Features required_features(const Attributes& attributes);
void require_input_count(const Attributes& attributes, size_t count);
void require_alike(const std::vector<NchwcView>& images, size_t batch, Extent extent);

// A checked [batch, channels, height, width].
struct NchwInput {
  explicit NchwInput(const TensorView& tensor);

  Floats of(size_t image) const { return values + image * channels * extent.pixels(); }

  Floats values;
  size_t batch = 0, channels = 0;
  Extent extent{};
};

struct NchwcOutput {
  NchwcOutput(const Call& call, size_t batch, size_t blocks, Extent extent);

  MutableFloats of(size_t image) const { return values + image * image_size; }

  size_t image_size;
  MutableFloats values;
};

Window read_window(const Attributes& attributes);

}  // namespace halfbox::ort
