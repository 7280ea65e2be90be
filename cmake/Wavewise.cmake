# wavewise_add_shaders(<target> SOURCES <file>... [OUTPUT_DIRECTORY <dir>]
#                      [COMPILER GLSLANG|DXC|SLANG] [VARIANTS <name>[:<define>[,<define>]...]...]
#                      [COMPILE_OPTIONS <flag>...] [OPTIMIZE_OPTIONS <flag>...])
#
# Compiles each source and optimizes it to <dir>/<source>.spv, by default under `shaders` in the build
# folder. With VARIANTS it does so once for each, with its defines, to <dir>/<source>.<name>.spv.
# A shader is rebuilt when it or a file that it includes changes.
#
# The variables WAVEWISE_EXECUTABLE, WAVEWISE_GLSLANG, WAVEWISE_DXC and WAVEWISE_SLANG name the programs,
# if they are not on the path.

find_program(WAVEWISE_EXECUTABLE wavewise REQUIRED)

# Sets `commands` to those that compile `source` to `compiled`, and list its includes in `compiled`.d.
function(_wavewise_compile_commands compiler source compiled)
  if(compiler STREQUAL "GLSLANG")
    find_program(WAVEWISE_GLSLANG NAMES glslang glslangValidator REQUIRED)
    set(commands COMMAND "${WAVEWISE_GLSLANG}" -V --quiet ${ARGN} --depfile "${compiled}.d" -o "${compiled}" "${source}")
  elseif(compiler STREQUAL "DXC")
    find_program(WAVEWISE_DXC dxc REQUIRED)
    # DXC compiles nothing when it lists the includes, and -fcgl keeps it from running its own optimizer.
    set(commands
      COMMAND "${WAVEWISE_DXC}" -spirv ${ARGN} -MD -MF "${compiled}.d" -Fo "${compiled}" "${source}"
      COMMAND "${WAVEWISE_DXC}" -spirv -fcgl -Vd ${ARGN} -Fo "${compiled}" "${source}")
  elseif(compiler STREQUAL "SLANG")
    find_program(WAVEWISE_SLANG slangc REQUIRED)
    set(commands COMMAND "${WAVEWISE_SLANG}" "${source}" -target spirv -O0 ${ARGN} -depfile "${compiled}.d" -o "${compiled}")
  else()
    message(FATAL_ERROR "COMPILER must be GLSLANG, DXC or SLANG, not ${compiler}")
  endif()
  set(commands "${commands}" PARENT_SCOPE)
endfunction()

function(wavewise_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;COMPILER" "SOURCES;VARIANTS;COMPILE_OPTIONS;OPTIMIZE_OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavewise_add_shaders(${target}) takes its files after SOURCES")
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY shaders)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(NOT arg_COMPILER)
    set(arg_COMPILER GLSLANG)
  endif()
  string(TOUPPER "${arg_COMPILER}" compiler)
  if(compiler STREQUAL "DXC")
    list(PREPEND arg_OPTIMIZE_OPTIONS --legalize-hlsl --trim-capabilities)
  endif()
  if(NOT DEFINED arg_VARIANTS)
    set(arg_VARIANTS ":")
  endif()

  set(outputs)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE stem)
    if(NOT stem OR stem MATCHES "^\\.\\./")
      cmake_path(GET source FILENAME stem)
    endif()
    foreach(variant IN LISTS arg_VARIANTS)
      string(REGEX MATCH "^([^:]*):?(.*)$" variant "${variant}")
      set(name "${stem}")
      if(NOT "${CMAKE_MATCH_1}" STREQUAL "")
        string(APPEND name ".${CMAKE_MATCH_1}")
      endif()
      string(REPLACE "," ";" defines "${CMAKE_MATCH_2}")
      list(TRANSFORM defines PREPEND -D)

      set(compiled "${CMAKE_CURRENT_BINARY_DIR}/${target}.unoptimized/${name}.spv")
      set(optimized "${arg_OUTPUT_DIRECTORY}/${name}.spv")
      cmake_path(GET compiled PARENT_PATH folder)
      file(MAKE_DIRECTORY "${folder}")
      _wavewise_compile_commands("${compiler}" "${source}" "${compiled}" ${defines} ${arg_COMPILE_OPTIONS})
      # Expanding lists drops the argument that an empty generator expression would leave.
      add_custom_command(
        OUTPUT "${compiled}"
        ${commands}
        DEPENDS "${source}"
        DEPFILE "${compiled}.d"
        COMMENT "Compiling ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
      # wavewise leaves an output alone if it would not change, and only Ninja remembers that the command has run.
      set(touch)
      if(NOT CMAKE_GENERATOR MATCHES "Ninja")
        set(touch COMMAND "${CMAKE_COMMAND}" -E touch "${optimized}")
      endif()
      add_custom_command(
        OUTPUT "${optimized}"
        COMMAND "${WAVEWISE_EXECUTABLE}" --quiet ${arg_OPTIMIZE_OPTIONS} "${compiled}" -o "${optimized}"
        ${touch}
        DEPENDS "${compiled}" "${WAVEWISE_EXECUTABLE}"
        COMMENT "Optimizing ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND outputs "${optimized}")
    endforeach()
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
