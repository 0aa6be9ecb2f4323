#pragma once

#include <cstddef>
#include <cstdint>

namespace halfbox::addon {

// memcpy for a target that was never touched, where page faults take several times as long as the
// copy. They are taken in bulk, and on several threads.
void copy_to_fresh(uint8_t* target, const uint8_t* source, size_t size);

}  // namespace halfbox::addon
