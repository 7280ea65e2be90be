# With WAVEWISE_SOURCE it builds the library too, and otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.21)
project(users C CXX)

if(WAVEWISE_SOURCE)
  add_subdirectory("${WAVEWISE_SOURCE}" wavewise)
else()
  find_package(Wavewise 0.1 REQUIRED)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Werror -g -fsanitize=address)
add_link_options(-fsanitize=address)

add_executable(in_c in_c.c)
add_executable(in_cpp in_cpp.cpp)
target_compile_definitions(in_cpp PRIVATE WAVEWISE_WITHOUT_SPIRV_TOOLS)

find_program(VALIDATOR spirv-val REQUIRED)
cmake_path(GET VALIDATOR PARENT_PATH tools)
find_path(TOOLS_HEADERS spirv-tools/libspirv.h HINTS "${tools}/../include" REQUIRED)
find_library(TOOLS_LIBRARY SPIRV-Tools HINTS "${tools}/../lib" REQUIRED)
add_executable(beside_spirv_tools in_cpp.cpp)
target_compile_definitions(beside_spirv_tools PRIVATE BESIDE_SPIRV_TOOLS)
target_include_directories(beside_spirv_tools SYSTEM PRIVATE "${TOOLS_HEADERS}")
target_link_libraries(beside_spirv_tools PRIVATE "${TOOLS_LIBRARY}")
# That library may need a newer C++ runtime than the compiler's, and brings its own.
target_link_options(beside_spirv_tools PRIVATE -Wl,--allow-shlib-undefined)

find_package(Threads REQUIRED)
foreach(program in_c in_cpp beside_spirv_tools)
  target_link_libraries(${program} PRIVATE Wavewise::wavewise Threads::Threads)
endforeach()
