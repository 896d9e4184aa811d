# A CMake toolchain for RV32IMC, the instruction set of the ESP32-C3, on QEMU's `virt` board. A program's files, its
# output and its exit status are the host's, through picolibc's semihosting.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_C_FLAGS_INIT "-march=rv32imc -mabi=ilp32 --specs=picolibc.specs")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--oslib=semihost --crt0=semihost -Wl,--gc-sections \
-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x400000 \
-Wl,--defsym=__ram=0x80400000,--defsym=__ram_size=0x800000,--defsym=__stack_size=0x10000")

# The processor is given no atomics and no floating point, so that using them would fault.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-riscv32 -M virt -cpu rv32,a=false,f=false,d=false -bios none
    -display none -serial null -monitor none -semihosting -kernel)
