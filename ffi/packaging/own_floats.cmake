# Copies the static library FROM to TO, and renames the floating-point routines that Rust put in it. rankle then calls
# those whatever the program links: `--wrap=__aeabi_fadd` does not catch `rankle___aeabi_fadd`.
#
#   cmake -DREADELF=... -DOBJCOPY=... -DFROM=... -DTO=... -P own_floats.cmake

cmake_minimum_required(VERSION 3.19)
if(NOT "${FROM}" IS_NEWER_THAN "${TO}")
  return()
endif()

# Arm's names (__aeabi_fadd, __aeabi_i2d), libgcc's (__addsf3, __fixdfsi), and those of the maths library.
set(names "__aeabi_(c?[fd][a-z0-9]+|[a-z]+2[fd])|__[a-z]+[sd]f[a-z0-9]*|(sqrt|fmod|fma|floor|ceil|round|rint|trunc|fmin|fmax)f?")
execute_process(COMMAND "${READELF}" --syms --wide "${FROM}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# A symbol is defined if the number of a section stands before its name.
string(REGEX MATCHALL " [0-9]+ (${names})\n" routines "${symbols}")
if(NOT routines)
  message(FATAL_ERROR "${FROM} holds no floating-point routines")
endif()
list(TRANSFORM routines REPLACE " [0-9]+ (.+)\n" "--redefine-sym=\\1=rankle_\\1")
list(REMOVE_DUPLICATES routines)
# The embedded LLVM bitcode would keep the old names.
execute_process(COMMAND "${OBJCOPY}" ${routines} --remove-section=.llvmbc "${FROM}" "${TO}" COMMAND_ERROR_IS_FATAL ANY)
