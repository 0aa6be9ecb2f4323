#pragma once

#include <cstddef>
#include <cstdint>

namespace halfbox::addon {

// memcpy for a target that was never touched, where page faults take several times as long as the
// copy. They are taken in bulk, and on several threads.
// With `spends_source`, the source's pages go back to the system as they are copied, so that the
// bytes never exist twice. Its contents are then undefined.
void copy_to_fresh(uint8_t* target, uint8_t* source, size_t size, bool spends_source);

// Readies memory that is about to be written whole, so that the writer meets no page faults.
void fault_in(uint8_t* start, size_t size);

}  // namespace halfbox::addon
