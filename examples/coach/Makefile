# `make run` runs the coach here, and `make run-m4f` on an emulated Cortex-M4F.
include ../firmware/board/board.mk

# A weight for each constraint of persian.toml: MaxEnt, with a prior variance of 100, fitted to the
# 19 speakers of Khaloo and Mayer (Laboratory Phonology 16, 2025).
POPULATION := 0,8.30,0.87,0.62,1.97,6.11,7.07,0.87,6.73,0
# How fast each person's grammar adapts. `rankle learn --by speaker` picks it for those speakers.
RATE := 0.4

.PHONY: all run run-m4f pack clean
all: build/coach

run: build/coach
	@$<

run-m4f: build/coach-m4f.elf
	@$(RUN_m4f) $<

# The same pack as a file, for an app to ship.
pack: build/persian.pack

build/persian.h build/persian.pack: persian.toml Makefile
	@mkdir -p $(@D)
	$(RANKLE) pack --rules $< --learner sga --plasticity $(RATE) --values $(POPULATION) -o $@

build/coach: coach.c words.h build/persian.h build/host/librankle_ffi.a
	$(CC) -std=c99 -O2 -Wall -Wextra -Werror $(CFLAGS) -I$(ROOT)/include -Ibuild $< $(filter %.a,$^) -o $@

build/coach-m4f.elf: words.h build/persian.h

clean:
	rm -rf build
