#include "base/scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* The top bit of each byte of `word` that is below `limit`, which is at most 128. */
static uint64_t bytes_below(uint64_t word, unsigned limit)
{
    const uint64_t ones = 0x0101010101010101U;
    return ~(((word & ones * 0x7F) + ones * (0x80 - limit)) | word) & ones * 0x80;
}

void kiln_mark_portably(const char *text, size_t count, bool spaces, uint64_t *masks)
{
    const uint64_t ones = 0x0101010101010101U;
    const uint64_t gather_top_bits = 0x0002040810204081U;
    for (size_t i = 0; i < count; i++) {
        uint64_t mask = 0;
        for (size_t shift = 0; shift < 64; shift += 8, text += 8) {
            uint64_t word = 0;
            memcpy(&word, text, sizeof word);
            uint64_t found =
                spaces ? bytes_below(word, ' ' + 1)
                       : bytes_below(word ^ ones * '\n', 1) | bytes_below(word ^ ones * '\r', 1);
            mask |= (found * gather_top_bits >> 56) << shift;
        }
        masks[i] = mask;
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static uint64_t mark_32_bytes(const char *text, bool spaces)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)(const void *)text);
    __m256i found = spaces ? _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(' ')), bytes)
                           : _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')),
                                             _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\r')));
    return (uint32_t)_mm256_movemask_epi8(found);
}

__attribute__((target("avx2"))) static void mark_with_avx2(const char *text, size_t count,
                                                           bool spaces, uint64_t *masks)
{
    for (size_t i = 0; i < count; i++, text += 64) {
        masks[i] = mark_32_bytes(text, spaces) | mark_32_bytes(text + 32, spaces) << 32;
    }
}
#endif

void kiln_mark_quickly(const char *text, size_t count, bool spaces, uint64_t *masks)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        mark_with_avx2(text, count, spaces, masks);
        return;
    }
#endif
    kiln_mark_portably(text, count, spaces, masks);
}

void kiln_scan_start(kiln_scanner *scanner, kiln_span text, kiln_scan_kind kind)
{
    scanner->rest = text;
    scanner->kind = kind;
    scanner->after_space = true;
}

bool kiln_scan_block(kiln_scanner *scanner)
{
    size_t size = scanner->rest.size < KILN_SCAN_BLOCK ? scanner->rest.size : KILN_SCAN_BLOCK;
    if (!size) {
        return false;
    }
    bool words = scanner->kind == KILN_SCAN_WORD_STARTS;
    scanner->block = scanner->rest.data;
    scanner->rest = kiln_span_from(scanner->rest, size);
    scanner->mask_count = size / 64;
    kiln_mark_quickly(scanner->block, scanner->mask_count, words, scanner->masks);
    if (size % 64) {
        char padded[64] = {0};
        memcpy(padded, scanner->block + size - size % 64, size % 64);
        kiln_mark_quickly(padded, 1, words, &scanner->masks[scanner->mask_count++]);
    }
    if (words) {
        uint64_t carry = scanner->after_space;
        for (size_t i = 0; i < scanner->mask_count; i++) {
            uint64_t spaces = scanner->masks[i];
            scanner->masks[i] = ~spaces & (spaces << 1 | carry);
            carry = spaces >> 63;
        }
        scanner->after_space = carry;
    }
    return true;
}

size_t kiln_count_words(kiln_span text)
{
    kiln_scanner scanner;
    size_t count = 0;
    kiln_scan_start(&scanner, text, KILN_SCAN_WORD_STARTS);
    while (kiln_scan_block(&scanner)) {
        for (size_t i = 0; i < scanner.mask_count; i++) {
            count += (size_t)__builtin_popcountll(scanner.masks[i]);
        }
    }
    return count;
}
