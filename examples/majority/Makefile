# make run       on this machine
# make run-m4f   on an emulated Cortex-M4F that has 32 kB of RAM

RAM_m4f = 32768
include ../firmware/board/board.mk

.PHONY: run run-m4f
run: build/main
	$<

run-m4f: build/main-m4f.elf
	$(RUN_m4f) $<

build/main: main.c build/host/librankle_ffi.a
	$(CC) -std=c99 -O2 -Wall -Wextra -Werror -I$(ROOT)/include $^ -o $@
