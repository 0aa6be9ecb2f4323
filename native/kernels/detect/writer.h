// From a kept candidate to the output arrays, on any device.
#pragma once

#include "kernels/detect/proposals.h"

namespace halfbox {

// `Pool` gives `size()` places for candidates in the order of their proposals, `has(place)`,
// `at(place)`, and `kept(rank)` as a Detection. Only blending looks at any but the kept ones.
struct DetectionWriter {
  DetectionWriter(const DetectRequest& request, const Proposals* views,
                  const DetectionArrays& arrays)
      : views(views),
        keypoint_count(arrays.keypoints ? request.format.keypoint_count() : 0),
        blend(request.selection.blend),
        iou_threshold(request.selection.iou_threshold),
        class_agnostic(request.selection.class_agnostic),
        growth(request.selection.growth),
        to_image(request.to_image),
        arrays(arrays) {}

  template <class Pool>
  HALFBOX_SHARED void write(const Pool& pool, size_t rank) const {
    Detection kept = pool.kept(rank);
    float* keypoints = arrays.keypoints + rank * 3 * keypoint_count;
    for (size_t i = 0; i < 3 * keypoint_count; ++i) keypoints[i] = 0;
    float total = 1;
    // Weights that are not positive have no mean.
    if (blend == Blend::kNone || !(kept.score > 0)) {
      add_keypoints(kept.proposal, 1, keypoints);
    } else {
      total = blend_into(pool, rank, kept.box, keypoints);
    }
    for (float* point = keypoints; point < keypoints + 3 * keypoint_count; point += 3) {
      const Box mapped = to_image.apply({point[0] / total, point[1] / total, 0, 0});
      point[0] = mapped.x1;
      point[1] = mapped.y1;
      point[2] /= total;
    }
    kept.box = to_image.apply(kept.box);
    arrays.set(rank, kept);
  }

  // Read only for keypoints.
  const Proposals* views;
  size_t keypoint_count;
  Blend blend;
  float iou_threshold;
  bool class_agnostic;
  Size growth;
  ToImage to_image;
  DetectionArrays arrays;

 private:
  HALFBOX_SHARED void add_keypoints(size_t proposal, float weight, float* sums) const {
    if (keypoint_count == 0) return;
    const Proposals* view = views;
    while (proposal >= view->first + view->count) ++view;
    for (size_t i = 0; i < keypoint_count; ++i) {
      const Keypoint point = view->keypoint(proposal - view->first, i);
      sums[3 * i] += weight * point.x;
      sums[3 * i + 1] += weight * point.y;
      sums[3 * i + 2] += weight * point.score;
    }
  }

  HALFBOX_SHARED bool claims(const Detection& kept, const Detection& other) const {
    if (kept.proposal == other.proposal) return true;
    return (class_agnostic || kept.class_id == other.class_id) &&
           overlaps(grown(kept.box, growth), grown(other.box, growth), iou_threshold);
  }

  // Returns the sum of the weights, by which the keypoints are still to be divided.
  template <class Pool>
  HALFBOX_SHARED float blend_into(const Pool& pool, size_t rank, Box& box, float* keypoints) const {
    const Detection kept = pool.kept(rank);
    Box sum{};
    float total = 0;
    for (size_t place = 0; place < pool.size(); ++place) {
      if (!pool.has(place)) continue;
      const Detection other = pool.at(place);
      bool counts = other.score > 0 && claims(kept, other);
      for (size_t better = 0; counts && blend == Blend::kSuppressed && better < rank; ++better)
        counts = !claims(pool.kept(better), other);
      if (!counts) continue;
      const float weight = other.score;
      sum = {sum.x1 + weight * other.box.x1, sum.y1 + weight * other.box.y1,
             sum.x2 + weight * other.box.x2, sum.y2 + weight * other.box.y2};
      add_keypoints(other.proposal, weight, keypoints);
      total += weight;
    }
    box = {sum.x1 / total, sum.y1 / total, sum.x2 / total, sum.y2 / total};
    return total;
  }
};

}  // namespace halfbox
