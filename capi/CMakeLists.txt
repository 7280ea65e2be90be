# Builds the C library with cargo, and gives the target Wavewise::wavewise. It is the shared library if
# BUILD_SHARED_LIBS is on, and otherwise the static one. `cmake --install` installs both.
cmake_minimum_required(VERSION 3.21)
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/Cargo.toml" version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Wavewise VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/WavewiseTargets.cmake)

find_program(WAVEWISE_CARGO cargo REQUIRED)
set(WAVEWISE_CARGO_PROFILE release CACHE STRING "The profile that cargo builds with")
set(WAVEWISE_CARGO_TARGET "" CACHE STRING "The triple to build for, if it is not this machine's")
set(WAVEWISE_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

string(REGEX REPLACE "^dev$" debug folder "${WAVEWISE_CARGO_PROFILE}")
cmake_path(APPEND WAVEWISE_CARGO_TARGET_DIR ${WAVEWISE_CARGO_TARGET} ${folder} OUTPUT_VARIABLE built)
set(libraries ${WAVEWISE_STATIC_FILE} ${WAVEWISE_IMPORT_FILE})
list(TRANSFORM libraries PREPEND "${built}/")

# It runs in every build, since only cargo knows whether there is work.
add_custom_target(wavewise_cargo ALL
  COMMAND "${WAVEWISE_CARGO}" build --quiet --locked --package wavewise-capi --profile "${WAVEWISE_CARGO_PROFILE}"
          --target-dir "${WAVEWISE_CARGO_TARGET_DIR}" "$<$<BOOL:${WAVEWISE_CARGO_TARGET}>:--target=${WAVEWISE_CARGO_TARGET}>"
  BYPRODUCTS ${libraries} "${built}/${WAVEWISE_SHARED_FILE}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMAND_EXPAND_LISTS VERBATIM USES_TERMINAL)
wavewise_import("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)
add_dependencies(Wavewise::wavewise wavewise_cargo)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Wavewise")
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
endif()
configure_package_config_file(cmake/WavewiseConfig.cmake.in WavewiseConfig.cmake INSTALL_DESTINATION "${package}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(WavewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
# The paths are relative, so that an unpacked release works wherever it lies.
file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN WAVEWISE_SYSTEM_LIBRARIES " -l" system_libraries)
configure_file(cmake/wavewise.pc.in wavewise.pc @ONLY)

install(FILES include/wavewise.h include/wavewise.hpp TYPE INCLUDE)
install(FILES ${libraries} TYPE LIB)
install(PROGRAMS "${built}/${WAVEWISE_SHARED_FILE}" DESTINATION "${shared_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/wavewise.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/WavewiseConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/WavewiseConfigVersion.cmake"
  cmake/WavewiseTargets.cmake ../cmake/Wavewise.cmake DESTINATION "${package}")
