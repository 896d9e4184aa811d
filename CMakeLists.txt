# Builds the C library with cargo, for whatever the including project compiles for, and defines rankle::static.
#
#   add_subdirectory(rankle)        # or FetchContent_MakeAvailable(rankle)
#   target_link_libraries(app PRIVATE rankle::static)

cmake_minimum_required(VERSION 3.19)
project(rankle LANGUAGES C)

set(RANKLE_TARGET "" CACHE STRING "Rust's name for the target, if it is not to follow from the C compiler and its flags")
set(RANKLE_PROFILE "" CACHE STRING "firmware (for size) or dist (for speed), if it is not to follow from the target")
set(RANKLE_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(RANKLE_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# Asks the C compiler what it compiles for. Its flags are CMAKE_C_FLAGS and those of add_compile_options.
function(rankle_find_target result)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  get_directory_property(options COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  list(FILTER options INCLUDE REGEX "^-m")
  try_compile(compiled "${PROJECT_BINARY_DIR}/probe" "${PROJECT_SOURCE_DIR}/packaging/rust_target.c"
              COMPILE_DEFINITIONS ${options} OUTPUT_VARIABLE printed)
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

# Cargo knows whether the library is fresh, so it is always asked.
add_custom_target(rankle_cargo
  COMMAND "${RANKLE_CARGO}" rustc --locked --manifest-path "${PROJECT_SOURCE_DIR}/ffi/Cargo.toml" --no-default-features
          --crate-type staticlib --profile ${profile} --target ${target} --target-dir "${RANKLE_TARGET_DIR}"
  BYPRODUCTS "${library}"
  USES_TERMINAL VERBATIM)

add_library(rankle::static STATIC IMPORTED GLOBAL)
set_target_properties(rankle::static PROPERTIES
  IMPORTED_LOCATION "${library}" INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
add_dependencies(rankle::static rankle_cargo)
