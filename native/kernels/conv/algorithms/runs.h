// What the algorithms share when they run. A run is some consecutive pixels of the output.
#pragma once

#include "kernels/conv/algorithms/table.h"
#include "kernels/vector_loops.h"

namespace halfbox {

// Memory that a thread keeps from one convolution to the next.
float* conv_scratch(size_t count);

// Applies the activation and the residual to a run of one output block.
void finish_run(const ConvLoops& loops, const ConvJob& job, size_t block, size_t first_pixel,
                size_t pixels);

// Multiplies and finishes a run of every output block, while it is still in the cache. `product`
// need only describe the input.
void write_run(const ConvLoops& loops, const ConvJob& job, Product product, size_t first_pixel);

// `rows` are the padded input rows under the window: by block (or channel, for NCHW), then from the
// top down.
using RowWriter = void (*)(const ConvLoops& loops, const ConvJob& job, const float* const* rows,
                           size_t first_pixel);

// Calls `write_row` for each row of the output, on the context's threads.
void slide_window(const Context& context, const ConvJob& job, RowWriter write_row);

}  // namespace halfbox
