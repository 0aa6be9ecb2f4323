// Keeps an ArrayBuffer's memory in place while another thread uses it.
//
// A reference to the buffer is not enough: a transfer hands the memory to a new owner, who may free
// it. Only a share in V8's backing store prevents that, and Node-API has no call for one. So V8's
// own function is looked up at run time, and used only if the host has the addon's C++ library.
// Elsewhere, as in Electron and on Windows, nothing is pinned and the caller must copy.
#pragma once

#include <napi.h>

#include <memory>

namespace halfbox::addon {

using Pin = std::shared_ptr<const void>;

bool can_pin();

// Of the buffer behind a typed array, or null. lib/runtime/lending.ts says where it is not enough.
Pin pin_memory(Napi::Value array);

}  // namespace halfbox::addon
