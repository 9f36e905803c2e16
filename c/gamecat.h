/* gamecat: exact values of combinatorial games, from catalogues.
 *
 * Every function but gamecat_error returns a status, and writes its results only with GAMECAT_OK.
 * Any thread may call any function at any time. A null pointer, a closed or invented handle and a
 * value of another handle are errors. Text is UTF-8. In Domineering, Left plays vertically.
 */
#ifndef GAMECAT_H
#define GAMECAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors are negative. Later releases may add more of them. */
enum {
  GAMECAT_OK = 0,
  GAMECAT_MISSING = 1,    /* no catalogue has some component of the position */
  GAMECAT_MISUSE = -1,    /* a null pointer, a bad handle or value, or a buffer that is too short */
  GAMECAT_INPUT = -2,     /* text or a board that does not read */
  GAMECAT_FILE = -3,      /* a file that is absent, foreign, damaged, locked or in conflict */
  GAMECAT_LIMIT = -4,     /* time or memory ran out, a number overflowed, or the input is too large */
  GAMECAT_INTERNAL = -5   /* a fault in gamecat */
};

/* What gamecat_outcome gives: a bit for each player who wins moving first. */
enum { GAMECAT_SECOND_WINS = 0, GAMECAT_LEFT_WINS = 1, GAMECAT_RIGHT_WINS = 2, GAMECAT_FIRST_WINS = 3 };

/* What gamecat_compare gives. */
enum { GAMECAT_EQUAL = 0, GAMECAT_GREATER = 1, GAMECAT_LESS = 2, GAMECAT_CONFUSED = 3 };

/* Some catalogues, open for one game. It is never 0. */
typedef uint64_t gamecat_handle;

/* A value. It lasts until its handle is closed. Two of one handle are equal games just when they
 * are equal numbers. It is never 0. */
typedef uint64_t gamecat_value;

/* An exact number, in lowest terms. The denominator is a power of two. */
typedef struct {
  int64_t numerator, denominator;
} gamecat_number;

/* The empty squares of a board, Left's pieces and Right's. All others are blocked. As a whole
 * board of up to 8x8, row r and column c are bit 8r + c. As one row, column c is bit c. */
typedef struct {
  uint64_t empty, left, right;
} gamecat_bits;

/* The message of this thread's last error. It lasts until the thread's next error. */
const char *gamecat_error(void);

/* Opens `count` packs or databases for a game, named as on the command line. `grown` is a database
 * that also keeps what is computed, and is made if there is none; it may be NULL. */
int gamecat_open(const char *ruleset, const char *const *paths, size_t count, const char *grown,
                 gamecat_handle *handle);

/* Waits for calls in progress, writes what is waiting, and frees everything, even on an error. */
int gamecat_close(gamecat_handle handle);

/* Limits the seconds of each later call, and the bytes of the handle's tables. 0 is the default: no
 * timeout, and three quarters of the machine's memory. */
int gamecat_limit(gamecat_handle handle, double seconds, uint64_t bytes);

/* The largest size up to which one of the catalogues has every region. */
int gamecat_reach(gamecat_handle handle, uint32_t *reach);

/* The value of a region or a whole position, or GAMECAT_MISSING. Only the sum is computed. */
int gamecat_probe_bits(gamecat_handle handle, gamecat_bits board, gamecat_value *value);
int gamecat_probe_rows(gamecat_handle handle, const gamecat_bits *rows, size_t count,
                       gamecat_value *value);
int gamecat_probe_text(gamecat_handle handle, const char *position, gamecat_value *value);

/* The values of up to 65,535 boards, with 0 for each that is missing. From a large pack it is
 * several times as fast as a call for each. After an error, only some have been written. */
int gamecat_probe_many(gamecat_handle handle, const gamecat_bits *boards, size_t count,
                       gamecat_value *values);

/* As the three single probes, but what is missing is computed, and kept if a database is grown. */
int gamecat_grow_bits(gamecat_handle handle, gamecat_bits board, gamecat_value *value);
int gamecat_grow_rows(gamecat_handle handle, const gamecat_bits *rows, size_t count,
                      gamecat_value *value);
int gamecat_grow_text(gamecat_handle handle, const char *position, gamecat_value *value);

/* Writes what has been grown. */
int gamecat_flush(gamecat_handle handle);

/* The value of an expression, such as "0" or "{2|-1/2} + ^". */
int gamecat_parse(gamecat_handle handle, const char *expression, gamecat_value *value);

/* Sets `length` to the bytes of a value's text, and writes the text and a NUL if `size` holds them.
 * With a size of 0 the buffer may be NULL, and only the length is given. */
int gamecat_text(gamecat_handle handle, gamecat_value g, char *buffer, size_t size, size_t *length);

int gamecat_add(gamecat_handle handle, gamecat_value g, gamecat_value h, gamecat_value *sum);
int gamecat_negate(gamecat_handle handle, gamecat_value g, gamecat_value *negative);
int gamecat_compare(gamecat_handle handle, gamecat_value g, gamecat_value h, int *order);
int gamecat_outcome(gamecat_handle handle, gamecat_value g, int *outcome);
int gamecat_stops(gamecat_handle handle, gamecat_value g, gamecat_number *left,
                  gamecat_number *right);
int gamecat_mean(gamecat_handle handle, gamecat_value g, gamecat_number *mean);
int gamecat_temperature(gamecat_handle handle, gamecat_value g, gamecat_number *temperature);

#ifdef __cplusplus
}
#endif

#endif
