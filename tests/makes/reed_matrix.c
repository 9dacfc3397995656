/* Runs firmware in simavr, wired to 64 switches as hardware/homemade/wiring.svg shows.
 *
 * Each line of input is a time in milliseconds and 64 digits, a1 first: the switches stand so until that time.
 * Each line of output is a time in microseconds and a byte that the firmware sent then.
 */

#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>

#define MHZ 16

typedef struct { char port; int bit; } pin_t;
static const pin_t RANKS[8] = {{'D', 2}, {'D', 3}, {'D', 4}, {'D', 5}, {'D', 6}, {'D', 7}, {'B', 0}, {'B', 1}};
static const pin_t FILES[8] = {{'B', 2}, {'B', 3}, {'B', 4}, {'C', 0}, {'C', 1}, {'C', 2}, {'C', 3}, {'C', 4}};

static avr_t *avr;
static char closed[65];

/* The data sheet's addresses: each port has PIN, DDR and PORT in a row, from PINB at 0x23. */
static int is_output(pin_t pin) { return avr->data[0x24 + 3 * (pin.port - 'B')] >> pin.bit & 1; }
static int is_high(pin_t pin) { return avr->data[0x25 + 3 * (pin.port - 'B')] >> pin.bit & 1; }

/* A file is low if a closed switch joins it to a rank that is driven low. Without its pull-up it is taken as low too. */
static void conduct(void) {
    for (int file = 0; file < 8; file++) {
        int level = !is_output(FILES[file]) && is_high(FILES[file]);
        for (int rank = 0; rank < 8; rank++)
            if (closed[8 * rank + file] == '1' && is_output(RANKS[rank]) && !is_high(RANKS[rank])) level = 0;
        avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(FILES[file].port), FILES[file].bit), level);
    }
}

/* The wires settle while the chip sleeps, so firmware that reads a rank at once reads the rank before. */
static void on_sleep(avr_t *_, avr_cycle_count_t cycles) { conduct(); }

static void on_byte(avr_irq_t *_, uint32_t byte, void *__) {
    printf("sent %llu %u\n", (unsigned long long)avr->cycle / MHZ, byte);
}

int main(int count, char **arguments) {
    elf_firmware_t firmware = {0};
    if (count != 2 || elf_read_firmware(arguments[1], &firmware)) return 2;
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr->frequency = MHZ * 1000000;
    avr_load_firmware(avr, &firmware);
    avr->sleep = on_sleep;
    for (int pin = 0; pin < 2; pin++) avr_extint_set_strict_lvl_trig(avr, pin, 0); /* or D2 and D3 are polled each cycle */
    uint32_t no_echo = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_byte, NULL);

    unsigned long long until_ms;
    while (scanf("%llu %64s", &until_ms, closed) == 2)
        while (avr->cycle < until_ms * MHZ * 1000) {
            int state = avr_run(avr);
            if (state == cpu_Done || state == cpu_Crashed) return 1;
        }
    int divisor = (avr->data[0xC5] << 8 | avr->data[0xC4]) + 1; /* UBRR0, and U2X0 in UCSR0A */
    printf("baud %d\n", avr->frequency / (avr->data[0xC0] & 2 ? 8 : 16) / divisor);
    return 0;
}
