/* Conversions between UTF-8, UTF-16 and Windows's code pages. */
#include "base/os/win32.h"

#include <errno.h>
#include <stdlib.h>

enum { UTF16_LITTLE = 1200, UTF16_BIG = 1201, ISO_8859 = 28590, MAX_CHARACTER_SIZE = 4 };

bool kiln_os_widen(const char *text, kiln_os_wide *out)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out->text, FILENAME_MAX) ||
           (GetLastError() == ERROR_NO_UNICODE_TRANSLATION &&
            MultiByteToWideChar(CP_ACP, 0, text, -1, out->text, FILENAME_MAX));
}

char *kiln_os_narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *out = size ? malloc((size_t)size) : NULL;
    if (out) {
        WideCharToMultiByte(CP_UTF8, 0, text, -1, out, size, NULL, NULL);
    }
    return out;
}

/* iconv's names, without their hyphens and underscores. */
static const struct {
    const char *name;
    unsigned page;
    bool is_numbered; /* the name is followed by a number, which is added to `page` */
} ENCODINGS[] = {
    {"UTF8", CP_UTF8, false},
    {"UTF16", UTF16_LITTLE, false},
    {"UTF16LE", UTF16_LITTLE, false},
    {"UTF16BE", UTF16_BIG, false},
    {"ASCII", 20127, false},
    {"USASCII", 20127, false},
    {"LATIN1", ISO_8859 + 1, false},
    {"LATIN2", ISO_8859 + 2, false},
    {"SHIFTJIS", 932, false},
    {"SJIS", 932, false},
    {"WINDOWS31J", 932, false},
    {"EUCJP", 20932, false},
    {"GBK", 936, false},
    {"GB2312", 936, false},
    {"GB18030", 54936, false},
    {"EUCKR", 949, false},
    {"BIG5", 950, false},
    {"KOI8R", 20866, false},
    {"KOI8U", 21866, false},
    {"MACINTOSH", 10000, false},
    {"ISO8859", ISO_8859, true},
    {"WINDOWS", 0, true},
    {"CP", 0, true},
    {"IBM", 0, true},
};

/* Returns 0 for an unknown encoding. */
static unsigned code_page_of(const char *encoding)
{
    char name[32] = "";
    for (size_t size = 0; *encoding && size + 1 < sizeof name; encoding++) {
        if (*encoding != '-' && *encoding != '_') {
            name[size++] = *encoding;
        }
    }
    for (size_t i = 0; i < sizeof ENCODINGS / sizeof *ENCODINGS; i++) {
        size_t size = strlen(ENCODINGS[i].name);
        char *end = name + size;
        if (_strnicmp(name, ENCODINGS[i].name, size) != 0) {
            continue;
        }
        unsigned page = ENCODINGS[i].page + (ENCODINGS[i].is_numbered ? strtoul(end, &end, 10) : 0);
        if (!*end && (page == UTF16_LITTLE || page == UTF16_BIG || IsValidCodePage(page))) {
            return page;
        }
    }
    return 0;
}

/* Returns the size of the UTF-8, or 0 unless exactly these bytes are valid. */
static size_t convert_character(unsigned page, const char *text, size_t size, char *out, int room)
{
    wchar_t units[MAX_CHARACTER_SIZE];
    int count = 0;
    if (page != UTF16_LITTLE && page != UTF16_BIG) {
        count = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, text, (int)size, units,
                                    MAX_CHARACTER_SIZE);
    } else if (size % 2 == 0) {
        const uint8_t *bytes = (const uint8_t *)text;
        for (size_t high = page == UTF16_LITTLE; high < size; high += 2) {
            units[count++] = (wchar_t)(bytes[high] << 8 | bytes[high ^ 1]);
        }
    }
    return count ? (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, out,
                                               room, NULL, NULL)
                 : 0;
}

static bool is_cut_short(unsigned page, const char *text, size_t size)
{
    if (page == UTF16_LITTLE || page == UTF16_BIG) {
        return size < MAX_CHARACTER_SIZE;
    }
    return size == 1 && IsDBCSLeadByteEx(page, (BYTE)*text);
}

/* One character at a time, since Windows does not say where a longer text is invalid. */
int kiln_os_to_utf8(const char *encoding, const char *text, size_t *size, char *out, size_t *room)
{
    unsigned page = code_page_of(encoding);
    if (!page) {
        return ENOTSUP;
    }
    char utf8[4 * MAX_CHARACTER_SIZE];
    bool keeps_ascii = convert_character(page, "a", 1, utf8, sizeof utf8) == 1 && *utf8 == 'a';
    while (*size) {
        *utf8 = *text;
        size_t read = keeps_ascii && (unsigned char)*text < 0x80;
        size_t written = read;
        while (!written && read < *size && read < MAX_CHARACTER_SIZE) {
            written = convert_character(page, text, ++read, utf8, sizeof utf8);
        }
        if (!written) {
            return is_cut_short(page, text, *size) ? EINVAL : EILSEQ;
        }
        if (written > *room) {
            return E2BIG;
        }
        memcpy(out, utf8, written);
        out += written;
        *room -= written;
        text += read;
        *size -= read;
    }
    return 0;
}
