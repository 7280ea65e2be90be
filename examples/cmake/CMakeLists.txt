# cmake -G Ninja -B build && ninja -C build
cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(Wavewise)

wavewise_add_shaders(game_shaders
  SOURCES triangle.vert gradient.frag
  COMPILE_OPTIONS --target-env vulkan1.2 $<$<CONFIG:Debug>:-g>
  OPTIMIZE_OPTIONS -O --strip-debug)
