#include "kernels/rotated/rotated.h"

namespace halfbox {

std::vector<uint32_t> suppress_rotated_reference(const std::vector<RotatedCandidate>& candidates,
                                                 const std::vector<uint32_t>& ranked,
                                                 const ProbIouTest& test, int64_t limit) {
  std::vector<uint32_t> kept;
  std::vector<Gaussian> shapes;
  for (const uint32_t position : ranked) {
    if (static_cast<int64_t>(kept.size()) >= limit) break;
    const Gaussian shape = Gaussian::of(candidates[position].box);
    bool suppressed = false;
    for (size_t better = 0; !suppressed && better < shapes.size(); ++better) {
      suppressed = candidates[ranked[better]].group == candidates[position].group &&
                   test.overlap(shapes[better], shape);
    }
    shapes.push_back(shape);
    if (!suppressed) kept.push_back(position);
  }
  return kept;
}

}  // namespace halfbox
