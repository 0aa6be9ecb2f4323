// A run's tensors, in the shapes that lib/runtime/addon.ts declares.
#pragma once

#include <napi.h>

#include "addon/pin.h"
#include "ort/session.h"

namespace halfbox::addon {

// JavaScript's memory, which a run reads or writes in place.
struct Loan {
  uint8_t* data;
  size_t size;
  Napi::ObjectReference array;
  Pin pin;
};

struct Tensors : ort::NamedValues {
  std::vector<Loan> loans;
};

// Copies all but lent data.
Tensors to_feeds(Napi::Value tensors);

// An output has a value where it has a target, and that overlaps no feed and no other target.
Tensors to_fetches(Napi::Value names, Napi::Value targets, const Tensors& feeds);

// Whether no fp32 or fp16 tensor holds NaN or an infinity.
bool are_finite(const Tensors& tensors);

// Without `data` if it was written in place. Otherwise that is a copy in memory that V8 owns,
// because Electron forbids external ArrayBuffers.
Napi::Object from_tensor(Napi::Env env, const ort::OrtValue* value, bool in_place);

}  // namespace halfbox::addon
