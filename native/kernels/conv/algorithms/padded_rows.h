#pragma once

#include "kernels/conv/algorithms/table.h"
#include "kernels/vector_loops.h"

namespace halfbox {

// The form in which an algorithm wants its input's rows.
struct RowFormat {
  size_t pixel_bytes;
  // What each byte of the padding holds.
  uint8_t padding;
  // A source is a block of NCHWc, or some channels of NCHW.
  std::function<void(size_t source, size_t y, void* target)> copy;
};

// In fp32, with a source for each block or channel. A quantised layer's are in its steps.
RowFormat float_rows(const VectorLoops& loops, const ConvJob& job);
// A quantised layer's bytes, or its steps in 16 bits. NCHW is one source, with 4 values a pixel.
RowFormat integer_rows(const VectorLoops& loops, const ConvJob& job);

// The rows under a window, with their padding. A row is copied once, into the slot of the one that
// the window has left.
class PaddedRows {
 public:
  PaddedRows(RowFormat format, const Window& window, Extent input, size_t sources);

  // From one source's copy of a row to the next one's.
  size_t source_bytes() const { return window_.span() * slot_size_; }
  // Begins again, with the sources from this one on.
  void restart(size_t first_source);
  // By source, then for each row of the kernel. `output_y` must rise from call to call.
  const void* const* under(size_t output_y);

 private:
  RowFormat format_;
  Window window_;
  Extent input_;
  size_t sources_, slot_size_;
  std::vector<const void*> rows_;
  uint8_t* memory_;
  size_t first_source_ = 0, next_y_ = 0;
};

}  // namespace halfbox
