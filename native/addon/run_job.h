#pragma once

#include <memory>

#include "addon/job_hub.h"
#include "ort/session.h"

namespace halfbox::addon {

// From the arguments of SessionHandle's `run`: (id, feeds, fetches, settings).
std::unique_ptr<PromisedJob> make_run_job(const Napi::CallbackInfo& args,
                                          std::shared_ptr<const ort::Session> session);

}  // namespace halfbox::addon
