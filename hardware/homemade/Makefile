PORT ?= /dev/ttyACM0
# An older Nano's boot loader wants 57600.
UPLOAD_BAUD ?= 115200
OUT ?= .

.PHONY: flash

$(OUT)/board.hex: $(OUT)/board.elf
	avr-objcopy -O ihex $< $@

$(OUT)/board.elf: board.c
	avr-gcc -mmcu=atmega328p -std=c11 -Os -Wall -Wextra -Werror -o $@ $<

flash: $(OUT)/board.hex
	avrdude -p atmega328p -c arduino -P $(PORT) -b $(UPLOAD_BAUD) -U flash:w:$<
