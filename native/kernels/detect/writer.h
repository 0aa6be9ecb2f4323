// From a kept candidate to the output arrays, on any device.
#pragma once

#include "kernels/detect/proposals.h"

namespace halfbox {

// `Pool` gives `size()` places for candidates in the order of their proposals, `has(place)`,
// `at(place)`, and `kept(rank)` as a Detection. Only blending looks at any but the kept ones.
struct DetectionWriter {
  using Kind = ExtrasFormat::Kind;

  DetectionWriter(const DetectRequest& request, const Proposals* views,
                  const DetectionArrays& arrays)
      : views(views),
        kind(arrays.extras ? request.format.extras_kind() : Kind::kNone),
        extras_each(arrays.extras ? request.format.extras_written() : 0),
        keypoint_count(kind == Kind::kKeypoints ? extras_each / 3 : 0),
        is_rotated(request.format.is_rotated()),
        blend(request.selection.blend),
        iou_threshold(request.selection.iou_threshold),
        class_agnostic(request.selection.class_agnostic),
        growth(request.selection.growth),
        to_image(request.to_image),
        arrays(arrays) {}

  template <class Pool>
  HALFBOX_SHARED void write(const Pool& pool, size_t rank) const {
    Detection kept = pool.kept(rank);
    float* extras = arrays.extras + rank * extras_each;
    if (kind == Kind::kCoefficients) copy_coefficients(kept.proposal, extras);
    kept.box = is_rotated ? rotated_box(kept.proposal, extras) : upright_box(pool, rank, extras);
    arrays.set(rank, kept);
  }

  // Read only for extras.
  const Proposals* views;
  Kind kind;
  size_t extras_each, keypoint_count;
  bool is_rotated;
  Blend blend;
  float iou_threshold;
  bool class_agnostic;
  Size growth;
  ToImage to_image;
  DetectionArrays arrays;

 private:
  HALFBOX_SHARED void copy_coefficients(size_t proposal, float* coefficients) const {
    const Proposals& view = view_with(views, proposal);
    for (size_t i = 0; i < extras_each; ++i)
      coefficients[i] = view.extras.field.raw(proposal - view.first, i);
  }

  // Writes the box, and returns the upright one around it. Only that one is clipped.
  HALFBOX_SHARED Box rotated_box(size_t proposal, float* values) const {
    const Proposals& view = view_with(views, proposal);
    const RotatedBox box = to_image.apply_rotated(view.rotated_box(proposal - view.first));
    const float all[] = {box.x, box.y, box.width, box.height, box.angle};
    for (size_t i = 0; i < RotatedBox::kValues; ++i) {
      if (extras_each > 0) values[i] = all[i];
    }
    return to_image.clipped(box.upright());
  }

  // Also writes any keypoints, which are blended as the box is.
  template <class Pool>
  HALFBOX_SHARED Box upright_box(const Pool& pool, size_t rank, float* keypoints) const {
    Detection kept = pool.kept(rank);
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
    return to_image.apply(kept.box);
  }

  HALFBOX_SHARED void add_keypoints(size_t proposal, float weight, float* sums) const {
    if (keypoint_count == 0) return;
    const Proposals& view = view_with(views, proposal);
    for (size_t i = 0; i < keypoint_count; ++i) {
      const Keypoint point = view.keypoint(proposal - view.first, i);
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
