find_package(Threads REQUIRED)

# The cases that the kernels of every device take.
add_library(kernel_cases OBJECT harness.cc detect_test.cc hard_sigmoid_test.cc letterbox_test.cc
                                masks_test.cc nms_test.cc resize_test.cc)
target_link_libraries(kernel_cases kernels Threads::Threads)

add_executable(native_tests main.cc arithmetic_test.cc between_test.cc int8_test.cc conv_test.cc pair_test.cc
                            fresh_copy_test.cc job_queue_test.cc rotated_test.cc tail_test.cc
                            ../addon/fresh_copy.cc ../addon/job_queue.cc)
target_link_libraries(native_tests kernel_cases)

# Needs Clang, and fuzzer-no-link among the sanitizers.
add_executable(fuzz_kernels EXCLUDE_FROM_ALL fuzz_kernels.cc)
target_link_libraries(fuzz_kernels kernels -fsanitize=fuzzer)

if(HALFBOX_ORT_INCLUDE)
  add_library(abi_check OBJECT abi_check.cc)
  target_include_directories(abi_check SYSTEM PRIVATE ${HALFBOX_ORT_INCLUDE})
  # The official function types carry attributes, which a comparison of types drops.
  target_compile_options(abi_check PRIVATE -Wno-ignored-attributes)
endif()

if(HALFBOX_CUDA)
  add_executable(cuda_tests cuda/main.cc cuda/adapter_test.cc cuda/copying_kernels.cc
                            cuda/fake_runtime.cc cuda/nodes.cc ../ort/library/cuda.cc)
  target_link_libraries(cuda_tests kernel_cases cuda_kernels operators library_entry)

  # For Python: the kernels as operators that copy in and out, and as plain calls to time.
  add_library(cuda_check SHARED cuda/copying_kernels.cc cuda/copying_ops.cc cuda/timed_calls.cc)
  target_link_libraries(cuda_check cuda_kernels operators library_entry)
endif()

if(HALFBOX_CUDA STREQUAL "emulated")
  add_library(emulator STATIC cuda/emulator/block.cc cuda/emulator/runtime.cc)
  target_include_directories(emulator PUBLIC cuda/emulator)
  # Fibers switch stacks behind the back of the processor's check of return addresses.
  target_compile_options(emulator PRIVATE -fcf-protection=none)
  target_sources(cuda_tests PRIVATE cuda/emulator/promises_test.cc)
  target_compile_definitions(cuda_tests PRIVATE HALFBOX_EMULATED)
endif()
