// The entries of the C ABI that only the addon calls. They are apart from abi.h because they need
// a newer runtime than the stand-alone operator library does.
#pragma once

#include "ort/abi.h"

namespace halfbox::ort {

constexpr uint32_t kSessionApiVersion = 24;

struct OrtEpAssignedNode;
struct OrtEpAssignedSubgraph;
struct OrtTensorRTProviderOptionsV2;

struct SessionApi {
#define HALFBOX_SLOT(position, name, signature) std::add_pointer_t<signature> name;
#include "ort/session_abi_slots.inc"
#undef HALFBOX_SLOT
};

// Valid once the runtime's library is open.
const SessionApi& session_api();

}  // namespace halfbox::ort
