// Rotated boxes, and their overlap by ProbIoU, on any device.
#pragma once

#include <cmath>

#include "base/direction.h"
#include "base/exp.h"
#include "kernels/nms/box.h"

namespace halfbox {

struct RotatedBox {
  static constexpr size_t kValues = 5;

  // The centre, and an angle that turns the width from the x axis towards the y axis.
  float x, y, width, height, angle;

  HALFBOX_SHARED Box upright() const {
    const Direction along = direction_of(angle);
    const auto extent = [](double a, double b) {
      return static_cast<float>(std::fabs(a) + std::fabs(b));
    };
    return Box::from_centre(x, y, extent(width * along.cos, height * along.sin),
                            extent(width * along.sin, height * along.cos));
  }
};

// A circle that holds most of a box's weight. `spread` is the variance along its longer side.
struct Disc {
  float x, y, spread;
};

// The normal distribution with the mean and the covariance of a box's points. It is in doubles, as
// the determinant of a long thin box is a small difference of large products.
struct Gaussian {
  HALFBOX_SHARED static Gaussian of(const RotatedBox& box) {
    const auto [cos, sin] = direction_of(box.angle);
    const double width = box.width;
    const double height = box.height;
    const double along = width * width / 12;
    const double across = height * height / 12;
    return {{box.x, box.y, std::max(box.width * box.width, box.height * box.height) / 12},
            along * cos * cos + across * sin * sin,
            along * sin * sin + across * cos * cos,
            (along - across) * cos * sin,
            std::fabs(width * height) / 12};
  }

  Disc disc;
  double xx, yy, xy, root_of_determinant;
};

// ProbIoU is 1 - sqrt(1 - c), where c is the Bhattacharyya coefficient of two boxes' Gaussians.
// This compares c, which takes no logarithm. A box with no area overlaps nothing.
struct ProbIouTest {
  // The epsilon is Ultralytics'. Without it, all boxes would overlap at a threshold of 0.
  explicit ProbIouTest(float iou_threshold)
      : least_coefficient(iou_threshold * (2.0 - iou_threshold) + 1e-7),
        reach(static_cast<float>(4.1 * (0.01 - std::log(least_coefficient)))) {}

  HALFBOX_SHARED bool passes_none() const { return least_coefficient >= 1; }

  // True only of boxes that do not overlap: c is at most exp(-distance^2 / 4 spreads).
  HALFBOX_SHARED bool are_far(const Disc& a, const Disc& b) const {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) > (a.spread + b.spread) * reach;
  }

  HALFBOX_SHARED bool overlap(const Gaussian& a, const Gaussian& b) const {
    const double x = static_cast<double>(a.disc.x) - b.disc.x;
    const double y = static_cast<double>(a.disc.y) - b.disc.y;
    const double xx = a.xx + b.xx;
    const double yy = a.yy + b.yy;
    const double xy = a.xy + b.xy;
    const double determinant = xx * yy - xy * xy;
    const double distance = (xx * y * y + yy * x * x - 2 * xy * x * y) / (4 * determinant);
    if (passes_none() || !(distance > -1 && distance < 100)) return false;
    const double likeness = 4 * a.root_of_determinant * b.root_of_determinant / determinant;
    return portable_exp(static_cast<float>(-distance)) * std::sqrt(likeness) > least_coefficient;
  }

  double least_coefficient;
  float reach;
};

// Discs laid out for vector loads.
struct DiscColumns {
  const float *x, *y, *spread;
  size_t count;
};

}  // namespace halfbox
