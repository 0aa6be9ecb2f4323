# libhalfbox_cuda.so, which the addon opens on demand and other bindings can register.
file(GLOB cuda_sources CONFIGURE_DEPENDS native/kernels/*/cuda.cu)

if(HALFBOX_CUDA STREQUAL "emulated")
  set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
  add_library(cuda_kernels STATIC ${cuda_sources})
  target_link_libraries(cuda_kernels kernels emulator)
else()
  # The last also embeds PTX, which a driver compiles for any newer GPU.
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90)
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  enable_language(CUDA)

  add_library(cuda_kernels STATIC ${cuda_sources})
  target_include_directories(cuda_kernels SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(cuda_kernels kernels)
  list(JOIN host_options "," joined_options)
  target_compile_options(cuda_kernels PRIVATE --fmad=false --expt-relaxed-constexpr
                                              -Xcompiler=${joined_options})
  if(HALFBOX_WARNINGS_FAIL)
    target_compile_options(cuda_kernels PRIVATE --Werror=all-warnings -Xptxas=--warn-on-spills)
  endif()
endif()

add_library(halfbox_cuda SHARED native/ort/library/cuda.cc)
target_link_libraries(halfbox_cuda cuda_kernels operators library_entry)
# The provider has a CUDA runtime of its own, and neither may call into the other's.
target_link_options(halfbox_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
