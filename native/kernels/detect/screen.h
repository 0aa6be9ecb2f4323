// Almost every cell of a head is background. This finds the others in NCHWc, as a convolution wrote
// them, so that only those are dequantised and put in the order that Detect reads.
#pragma once

#include "kernels/conv/quantised.h"
#include "kernels/detect/detect.h"

namespace halfbox {

// One image's.
struct BlockedHead : NchwcView {
  size_t channels;
  std::optional<Quantisation> quantisation;
};

// Gives the request its heads and their cells, for the anchors layout or the distances layout. The
// heads' values are in what it returns.
std::vector<std::vector<float>> screen_heads(const Context& context,
                                             const std::vector<BlockedHead>& heads,
                                             DetectRequest& request);

}  // namespace halfbox
