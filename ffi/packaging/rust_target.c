/* Has the C compiler print Rust's name for what it compiles for, if that is known. CMakeLists.txt reads it. */

#if defined __aarch64__ || defined _M_ARM64
#define PROCESSOR "aarch64"
#elif defined __x86_64__ || defined _M_X64
#define PROCESSOR "x86_64"
#elif defined __i386__ || defined _M_IX86
#define PROCESSOR "i686"
#elif defined __riscv && __riscv_xlen == 64
#define PROCESSOR "riscv64gc"
#endif

#ifdef __ARM_PCS_VFP
#define EABI "eabihf"
#else
#define EABI "eabi"
#endif

#if defined __ARM_ARCH_6M__
#define TARGET "thumbv6m-none-eabi"
#elif defined __ARM_ARCH_7M__
#define TARGET "thumbv7m-none-eabi"
#elif defined __ARM_ARCH_7EM__
#define TARGET "thumbv7em-none-" EABI
#elif defined __ARM_ARCH_8M_BASE__
#define TARGET "thumbv8m.base-none-eabi"
#elif defined __ARM_ARCH_8M_MAIN__ || defined __ARM_ARCH_8_1M_MAIN__
#define TARGET "thumbv8m.main-none-" EABI

#elif defined __riscv && __riscv_xlen == 32 && !defined __linux__ && !defined __riscv_32e
#if defined __riscv_float_abi_single
#define TARGET "riscv32imafc-unknown-none-elf"
#elif defined __riscv_float_abi_double
/* Rust has no such target. */
#elif defined __riscv_mul && defined __riscv_compressed && defined __riscv_atomic
#define TARGET "riscv32imac-unknown-none-elf"
#elif defined __riscv_mul && defined __riscv_compressed
#define TARGET "riscv32imc-unknown-none-elf"
#else
#define TARGET "riscv32i-unknown-none-elf"
#endif

#elif defined __ANDROID__ && defined __arm__
#define TARGET "armv7-linux-androideabi"
#elif defined __linux__ && defined __ARM_ARCH_7A__
#define TARGET "armv7-unknown-linux-gnu" EABI
#elif !defined PROCESSOR
/* Not known. */
#elif defined __ANDROID__
#define TARGET PROCESSOR "-linux-android"
#elif defined __linux__
#define TARGET PROCESSOR "-unknown-linux-gnu"
#elif defined __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__
#define TARGET PROCESSOR "-apple-darwin"
#elif defined _MSC_VER
#define TARGET PROCESSOR "-pc-windows-msvc"
#elif defined __MINGW32__
#define TARGET PROCESSOR "-pc-windows-gnu"
#endif

#ifdef TARGET
#pragma message("rust-target=" TARGET)
#endif

int rankle_probe;
