#include "ort/providers/adapters.h"

#include <array>
#include <cstdint>

#include "ort/shared_library.h"

#ifdef _WIN32
#include <dxgi.h>
#endif

namespace halfbox::ort {

#ifdef _WIN32

std::vector<Adapter> list_adapters() {
  SharedLibrary library("dxgi.dll");
  auto* create_factory = library.function<HRESULT WINAPI(REFIID, void**)>("CreateDXGIFactory1");
  IDXGIFactory1* factory = nullptr;
  if (!create_factory ||
      FAILED(create_factory(__uuidof(IDXGIFactory1), reinterpret_cast<void**>(&factory))))
    return {};
  std::vector<Adapter> adapters;
  IDXGIAdapter1* adapter = nullptr;
  for (UINT i = 0; SUCCEEDED(factory->EnumAdapters1(i, &adapter)); ++i) {
    DXGI_ADAPTER_DESC1 about{};
    adapter->GetDesc1(&about);
    adapter->Release();
    std::array<char, 512> name{};
    WideCharToMultiByte(CP_UTF8, 0, about.Description, -1, name.data(),
                        static_cast<int>(name.size()) - 1, nullptr, nullptr);
    // The Basic Render Driver lacks the flag where it drives the display.
    const bool is_basic = about.VendorId == 0x1414 && about.DeviceId == 0x8c;
    adapters.push_back({name.data(), is_basic || (about.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0});
  }
  factory->Release();
  return adapters;
}

#else

namespace {

// Vulkan's VkInstanceCreateInfo, with no layers and no extensions.
struct InstanceInfo {
  int32_t structure_type = 1;
  const void* next = nullptr;
  uint32_t flags = 0;
  const void* application = nullptr;
  uint32_t layer_count = 0;
  const void* layers = nullptr;
  uint32_t extension_count = 0;
  const void* extensions = nullptr;
};

// The start of VkPhysicalDeviceProperties, and room for the rest of its 824 bytes.
struct DeviceProperties {
  uint32_t api_version, driver_version, vendor, device;
  int32_t type;
  std::array<char, 256> name;
  std::array<uint64_t, 128> rest;
};

constexpr int32_t kCpuDevice = 4;

}  // namespace

std::vector<Adapter> list_adapters() {
  SharedLibrary library("libvulkan.so.1");
  auto* start = library.function<int(const InstanceInfo*, const void*, void**)>("vkCreateInstance");
  auto* stop = library.function<void(void*, const void*)>("vkDestroyInstance");
  auto* enumerate = library.function<int(void*, uint32_t*, void**)>("vkEnumeratePhysicalDevices");
  auto* describe =
      library.function<void(void*, DeviceProperties*)>("vkGetPhysicalDeviceProperties");
  const InstanceInfo info;
  void* instance = nullptr;
  if (!start || !stop || !enumerate || !describe || start(&info, nullptr, &instance) != 0)
    return {};

  std::array<void*, 64> devices{};
  auto count = static_cast<uint32_t>(devices.size());
  // A positive result only says that there were more.
  if (enumerate(instance, &count, devices.data()) < 0) count = 0;
  std::vector<Adapter> adapters;
  for (uint32_t i = 0; i < count; ++i) {
    DeviceProperties properties{};
    describe(devices[i], &properties);
    adapters.push_back({properties.name.data(), properties.type == kCpuDevice});
  }
  stop(instance, nullptr);
  return adapters;
}

#endif

}  // namespace halfbox::ort
