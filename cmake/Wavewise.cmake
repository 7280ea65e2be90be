# wavewise_add_shaders(<target> SOURCES <file>... [OUTPUT_DIRECTORY <dir>]
#                      [COMPILE_OPTIONS <flag>...] [OPTIMIZE_OPTIONS <flag>...])
#
# Compiles each source with glslang and optimizes it to <dir>/<source>.spv, by default under
# `shaders` in the build folder. A shader is rebuilt when it or a file that it includes changes.

find_program(WAVEWISE_EXECUTABLE wavewise REQUIRED)
find_program(WAVEWISE_GLSLANG NAMES glslang glslangValidator REQUIRED)

function(wavewise_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY" "SOURCES;COMPILE_OPTIONS;OPTIMIZE_OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavewise_add_shaders(${target}) takes its files after SOURCES")
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY shaders)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  set(outputs)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    if(NOT name OR name MATCHES "^\\.\\./")
      cmake_path(GET source FILENAME name)
    endif()
    set(compiled "${CMAKE_CURRENT_BINARY_DIR}/${target}.unoptimized/${name}.spv")
    set(optimized "${arg_OUTPUT_DIRECTORY}/${name}.spv")
    cmake_path(GET compiled PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(
      OUTPUT "${compiled}"
      COMMAND "${WAVEWISE_GLSLANG}" -V --quiet ${arg_COMPILE_OPTIONS} --depfile "${compiled}.d" -o "${compiled}" "${source}"
      DEPENDS "${source}"
      DEPFILE "${compiled}.d"
      COMMENT "Compiling ${name}"
      VERBATIM)
    add_custom_command(
      OUTPUT "${optimized}"
      COMMAND "${WAVEWISE_EXECUTABLE}" ${arg_OPTIMIZE_OPTIONS} "${compiled}" -o "${optimized}"
      DEPENDS "${compiled}" "${WAVEWISE_EXECUTABLE}"
      COMMENT "Optimizing ${name}"
      VERBATIM)
    list(APPEND outputs "${optimized}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
