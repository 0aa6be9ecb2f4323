// Shares a layer among threads: by its pixels where there are enough, and else by channels too.
#pragma once

#include "kernels/conv/algorithms/table.h"

namespace halfbox {

// A range of an algorithm's units, such as rows, for some of the output's channels.
struct Share {
  size_t begin, end;
  Channels channels;
};

struct Units {
  size_t count;
  // Each share reads all of its weights and prepares its own input, which fewer units do not repay.
  size_t fewest;
  // The multiplications in one.
  size_t cost;
};

void share(const Context& context, const ConvJob& job, Units units,
           const std::function<void(const Share&)>& work);

}  // namespace halfbox
