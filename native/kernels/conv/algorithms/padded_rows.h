#pragma once

#include "kernels/conv/algorithms/table.h"
#include "kernels/vector_loops.h"

namespace halfbox {

// The rows under a window, in fp32 and with their padding. A row is copied once, into the slot of
// the one that the window has left. A source is a block of NCHWc, or a channel of NCHW.
class PaddedRows {
 public:
  PaddedRows(const VectorLoops& loops, const ConvJob& job, size_t sources);

  // Begins again, with the sources from this one on.
  void restart(size_t first_source);
  // By source, then for each row of the kernel. `output_y` must rise from call to call.
  const float* const* under(size_t output_y);

 private:
  void copy_row(size_t source, size_t y, float* target) const;

  const VectorLoops& loops_;
  const Window& window_;
  const ConvInput& input_;
  size_t sources_, pixel_size_, slot_size_;
  std::vector<const float*> rows_;
  float* memory_;
  size_t first_source_ = 0, next_y_ = 0;
};

}  // namespace halfbox
