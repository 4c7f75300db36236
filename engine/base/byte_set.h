/* An exact set of byte offsets. It is a bitmap of 64-bit words in which equal neighbours are stored
 * once, so a range takes three runs at most, and every second element of an array takes no more. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { BYTE_SET_WORD_BYTES = 64 }; /* the offsets that one word stands for */

typedef struct ByteSet ByteSet;

/* Sets are counted references. One that is shared must not be added to. */
ByteSet *byte_set_new(void);
ByteSet *byte_set_ref(ByteSet *set);
void byte_set_unref(ByteSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteSet, byte_set_unref)

/* Both add in ascending order: never to a word before the last one in use. */
void byte_set_add_range(ByteSet *set, uint64_t start, uint64_t end);
void byte_set_add_words(ByteSet *set, uint64_t first_word, uint64_t count, uint64_t bits);

/* The lowest offset, and one past the highest, of a set that is not empty. */
uint64_t byte_set_start(const ByteSet *set);
uint64_t byte_set_end(const ByteSet *set);

uint64_t byte_set_count(const ByteSet *set);
/* The memory that the set itself takes. */
size_t byte_set_weight(const ByteSet *set);

bool byte_set_contains(const ByteSet *set, uint64_t offset);
bool byte_set_equal(const ByteSet *a, const ByteSet *b);
/* Whether two sets share an offset; `first` gets the lowest. */
bool byte_set_meets(const ByteSet *a, const ByteSet *b, uint64_t *first);

/* Finds the first unbroken range of offsets at or after `*end`, which starts as 0. */
bool byte_set_next_range(const ByteSet *set, uint64_t *start, uint64_t *end);
