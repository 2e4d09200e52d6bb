CC = gcc
CFLAGS = -O2 -Wall -std=c17
PREFIX ?= /usr/local

.PHONY: all test install clean

all: tides

# Link against the maths library
tides: main.o harmonics.o
	$(CC) -o $@ $^ -lm

harmonics.o: harmonics.c harmonics.h
	$(CC) $(CFLAGS) -DCONSTITUENTS=37 \
		-c harmonics.c

test: tides
	./tides --port dover --days 14 > dover.out
	diff expected/dover.out dover.out

install: tides
	install -m 755 tides $(PREFIX)/bin

clean:
	rm -f tides *.o
