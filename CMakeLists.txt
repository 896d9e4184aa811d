# Builds the C library with cargo, for whatever the including project compiles for, and defines rankle::static.
#
#   add_subdirectory(rankle)        # or FetchContent_MakeAvailable(rankle)
#   target_link_libraries(app PRIVATE rankle::static)

cmake_minimum_required(VERSION 3.19)
project(rankle LANGUAGES C)

set(RANKLE_TARGET "" CACHE STRING "Rust's name for the target, if it is not to follow from the C compiler and its flags")
set(RANKLE_PROFILE "" CACHE STRING "firmware (for size) or dist (for speed), if it is not to follow from the target")
set(RANKLE_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
# The Pico's SDK redirects floating-point calls to routines that flush subnormals to zero.
string(COMPARE NOTEQUAL "${PICO_SDK_PATH}" "" is_pico)
option(RANKLE_OWN_FLOATS "Call Rust's IEEE 754 routines, whichever the program links" ${is_pico})
find_program(RANKLE_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# The options of add_compile_options that can choose a processor. Others may need files that are not built yet.
function(rankle_processor_options result)
  get_directory_property(pieces COMPILE_OPTIONS)
  string(REGEX REPLACE "(^|[;:])-target;" "\\1--target=" pieces "${pieces}")
  set(options "")
  set(option "")
  foreach(piece IN LISTS pieces)
    # A generator expression can hold a list, so join pieces until each `$<` is closed.
    list(APPEND option "${piece}")
    string(GENEX_STRIP "${option}" unclosed)
    if(unclosed MATCHES "\\$<")
      continue()
    endif()
    # The probe is a project of its own, which cannot look up this project's targets.
    if(option MATCHES "(^|[:;, ])(-m|--?target)" AND NOT option MATCHES "^-mllvm|\\$<TARGET_")
      list(APPEND options "${option}")
    endif()
    set(option "")
  endforeach()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# Asks the C compiler what it compiles for, under CMAKE_C_FLAGS, those of the build type, and add_compile_options.
function(rankle_find_target result)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  if(CMAKE_BUILD_TYPE)
    set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  endif()
  # The options reach the probe through a library, so that CMake itself expands generator expressions and `SHELL:`.
  rankle_processor_options(options)
  add_library(rankle_processor INTERFACE IMPORTED)
  set_property(TARGET rankle_processor PROPERTY INTERFACE_COMPILE_OPTIONS "${options}")
  try_compile(compiled "${PROJECT_BINARY_DIR}/probe" "${PROJECT_SOURCE_DIR}/ffi/packaging/rust_target.c"
              LINK_LIBRARIES rankle_processor OUTPUT_VARIABLE printed)
  unset(compiled CACHE)
  if(NOT printed MATCHES "rust-target=([a-z0-9_.-]+)")
    message(FATAL_ERROR "rankle cannot tell the processor from the compiler's flags. Put them in CMAKE_C_FLAGS, or set "
                        "RANKLE_TARGET to one of `rustc --print target-list`, such as thumbv7em-none-eabihf.")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

set(target "${RANKLE_TARGET}")
if(NOT target)
  rankle_find_target(target)
endif()
if(RANKLE_PROFILE)
  set(profile "${RANKLE_PROFILE}")
elseif(target MATCHES "-none-")
  set(profile firmware)
else()
  set(profile dist)
endif()
message(STATUS "rankle: building for ${target}; if cargo cannot find `core`, run: rustup target add ${target}")

if(target MATCHES "-msvc$")
  set(library "${RANKLE_TARGET_DIR}/${target}/${profile}/rankle_ffi.lib")
else()
  set(library "${RANKLE_TARGET_DIR}/${target}/${profile}/librankle_ffi.a")
endif()

set(finish "")
if(RANKLE_OWN_FLOATS)
  set(built "${library}")
  set(library "${PROJECT_BINARY_DIR}/librankle_ffi.a")
  set(finish COMMAND "${CMAKE_COMMAND}" "-DREADELF=${CMAKE_READELF}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
             "-DFROM=${built}" "-DTO=${library}" -P "${PROJECT_SOURCE_DIR}/ffi/packaging/own_floats.cmake")
endif()

# Cargo knows whether the library is fresh, so it is always asked.
add_custom_target(rankle_cargo
  COMMAND "${RANKLE_CARGO}" rustc --locked --manifest-path "${PROJECT_SOURCE_DIR}/ffi/Cargo.toml" --no-default-features
          --crate-type staticlib --profile ${profile} --target ${target} --target-dir "${RANKLE_TARGET_DIR}"
  ${finish}
  BYPRODUCTS "${library}"
  USES_TERMINAL VERBATIM)

add_library(rankle::static STATIC IMPORTED GLOBAL)
set_target_properties(rankle::static PROPERTIES
  IMPORTED_LOCATION "${library}" INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
add_dependencies(rankle::static rankle_cargo)
