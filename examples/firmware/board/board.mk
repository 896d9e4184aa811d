# Builds NAME.c for a board as build/NAME-m4f.elf or build/NAME-m0.elf, and runs it under QEMU:
#
#   include ../firmware/board/board.mk
#   run: build/main-m4f.elf
#   	$(RUN_m4f) $< -append "its arguments"
#
# Any further .c file among a program's prerequisites is compiled into it.

BOARD := $(dir $(lastword $(MAKEFILE_LIST)))
ROOT := $(abspath $(BOARD)../../..)
RANKLE ?= cargo run --quiet --manifest-path $(ROOT)/cli/Cargo.toml --

CPU_m4f := -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
CPU_m0 := -mcpu=cortex-m0
FLASH_m4f ?= 4194304
RAM_m4f ?= 4194304
FLASH_m0 ?= 262144
RAM_m0 ?= 16384

QEMU := timeout 300 qemu-system-arm -display none -serial null -monitor none -semihosting -icount shift=0
RUN_m4f = $(QEMU) -M mps2-an386 -kernel
RUN_m0 = $(QEMU) -M microbit -global nrf51-soc.flash-size=$(FLASH_m0) -global nrf51-soc.sram-size=$(RAM_m0) -kernel

BOARD_FLAGS := -std=c99 -Os -Wall -Wextra -Werror -ffp-contract=off -mthumb -DON_BOARD \
	-I$(ROOT)/include -I$(BOARD) -Ibuild --specs=nano.specs --specs=rdimon.specs -nostartfiles \
	-Wl,--gc-sections,-z,noexecstack,--no-enum-size-warning

# Take memcpy, sqrtf and their kin from the C library, and not from Rust's compiler-builtins.
BOARD_LIBC := $(addprefix -u ,memcpy memmove memset memcmp __aeabi_memcpy __aeabi_memmove __aeabi_memclr __aeabi_memset) -lm -lc_nano

# Cargo knows whether the library is fresh, so it is always asked.
define board_rules
build/%-$1.elf: %.c $(BOARD)board.c $(BOARD)board.ld build/$1/librankle_ffi.a
	@arm-none-eabi-gcc $$(BOARD_FLAGS) $$(CPU_$1) $$(BOARD_CFLAGS) \
		-Wl,--defsym=FLASH_SIZE=$$(FLASH_$1),--defsym=RAM_SIZE=$$(RAM_$1) -T $(BOARD)board.ld \
		$$(filter %.c,$$^) $$(BOARD_LIBC) $$(filter %.a,$$^) -o $$@
endef
$(foreach board,m4f m0,$(eval $(call board_rules,$(board))))

.PRECIOUS: build/%/librankle_ffi.a
build/%/librankle_ffi.a: ask-cargo
	@mkdir -p $(@D) && library=$$($(ROOT)/scripts/build $*) && { cmp -s "$$library" $@ || cp "$$library" $@; }

.PHONY: ask-cargo
ask-cargo:
.DEFAULT_GOAL :=
