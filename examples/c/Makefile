# `make run` builds the library without std, and runs a program that learns in static memory.

ROOT := ../..
CFLAGS := -std=c99 -O2 -Wall -Wextra -Werror -pedantic -I$(ROOT)/include

.PHONY: run
run:
	@mkdir -p build
	$(CC) $(CFLAGS) main.c "$$($(ROOT)/scripts/build host)" -o build/main
	@build/main
