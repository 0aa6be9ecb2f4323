// The graphics adapters that WebGPU and DirectML choose from. The runtime does not list them.
#pragma once

#include <string>
#include <vector>

namespace halfbox::ort {

struct Adapter {
  std::string name;
  // It runs shaders on the CPU, as Mesa's lavapipe and Windows' WARP do.
  bool is_software;
};

// From DXGI on Windows, and from Vulkan on Linux. macOS has no software adapters, and gives none.
// This starts the drivers, which can take a second.
std::vector<Adapter> list_adapters();

}  // namespace halfbox::ort
