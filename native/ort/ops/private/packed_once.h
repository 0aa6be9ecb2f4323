#pragma once

#include <memory>
#include <mutex>

#include "base/context.h"

namespace halfbox::ort {

// The first run packs constant weights for all the runs that have the same loops.
template <class Packed>
class PackedOnce {
 public:
  template <class Pack>
  std::shared_ptr<const Packed> get(const Context& context, const Pack& pack) {
    // Not call_once, which on some systems hangs after an exception.
    const std::lock_guard<std::mutex> lock(packing_);
    if (!packed_ || loops_ != context.loops) packed_ = std::make_shared<const Packed>(pack());
    loops_ = context.loops;
    return packed_;
  }

 private:
  std::mutex packing_;
  std::shared_ptr<const Packed> packed_;
  const VectorLoops* loops_ = nullptr;
};

}  // namespace halfbox::ort
