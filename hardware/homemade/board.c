/* Reference firmware for a home-made board: 64 reed switches on an ATmega328P at 16 MHz (Arduino Uno or Nano).
 *
 * It sends one line for each scan, 25 times a second, at 38,400 baud. ../homemade.md has the wiring and the format.
 * It does not debounce: a switch settles within a millisecond, and the referee needs to know the true time of a lift.
 */

#define F_CPU 16000000UL
#define BAUD 38400
#define TICKS_A_SECOND 2000 /* a byte takes 260 us to send, so one fits in each tick */

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <util/setbaud.h>

/* Ranks 1 to 8 are pins D2 to D9. Files a to c are D10 to D12, and d to h are A0 to A4. D13 has an LED, and is unused. */
#define FILES_ON_B 0x1C
#define FILES_ON_C 0x1F

EMPTY_INTERRUPT(TIMER0_COMPA_vect);

static void wait_for_tick(void) { sleep_mode(); }

static void send(char letter) {
    UDR0 = letter;
    wait_for_tick();
}

/* Pull one rank's wire low. The others are left floating, so that two outputs can never fight. */
static void select_rank(uint8_t rank) {
    uint16_t pin = 1 << (rank + 2);
    DDRD = pin & 0xFF;
    DDRB = pin >> 8;
}

/* A bit for each file, a in the lowest. A closed switch pulls its file's wire low. */
static uint8_t occupied_files(void) { return ~((PINB & FILES_ON_B) >> 2 | (PINC & FILES_ON_C) << 3); }

int main(void) {
    PORTB = FILES_ON_B; /* pull-up resistors */
    PORTC = FILES_ON_C;

    UBRR0 = UBRR_VALUE;
    UCSR0A = USE_2X << U2X0;
    UCSR0C = 1 << UCSZ01 | 1 << UCSZ00; /* 8 data bits, no parity, 1 stop bit */
    UCSR0B = 1 << TXEN0;

    TCCR0A = 1 << WGM01; /* count up to OCR0A and begin again */
    TCCR0B = 1 << CS01 | 1 << CS00; /* at a 64th of the clock */
    OCR0A = F_CPU / 64 / TICKS_A_SECOND - 1;
    TIMSK0 = 1 << OCIE0A;
    sei();

    for (;;) {
        for (int8_t rank = 7; rank >= 0; rank--) {
            select_rank(rank);
            wait_for_tick(); /* long wires take a moment to settle */
            uint8_t files = occupied_files();
            for (uint8_t file = 0; file < 8; file++) send(files >> file & 1 ? '1' : '0');
            send(rank ? '/' : '\n');
        }
    }
}
