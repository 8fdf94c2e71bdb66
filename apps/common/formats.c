#include "common/formats.h"

#include "base/span.h"

enum { HELP_WIDTH = 80 };

static void append(format_list *list, const char *prefix, kiln_span text)
{
    size_t size = strlen(list->text);
    snprintf(list->text + size, sizeof list->text - size, "%s%.*s", prefix, KILN_SHOW(text));
}

/* An extension that only repeats the title is left out. */
static void append_extensions(format_list *list, const kiln_format_info *info)
{
    kiln_span rest = kiln_span_of(info->extensions);
    if (!rest.size || kiln_span_is_nocase(rest, info->title)) {
        return;
    }
    for (const char *prefix = " (."; rest.size; prefix = ", .") {
        append(list, prefix, kiln_take_word(&rest));
    }
    append(list, "", kiln_span_of(")"));
}

format_list list_formats(format_list_kind kind)
{
    format_list list = {""};
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_get_format_info(format); format++) {
        const kiln_format_info *info = kiln_get_format_info(format);
        if (!(kind == READABLE_NAMES || kind == READABLE_TITLES ? info->readable
                                                                : info->writable)) {
            continue;
        }
        append(&list, *list.text ? ", " : "",
               kiln_span_of(kind == READABLE_TITLES ? info->title : info->name));
        if (kind == READABLE_TITLES) {
            append_extensions(&list, info);
        } else if (kind == WRITABLE_NOTES && *info->note) {
            append(&list, " (", kiln_span_of(info->note));
            append(&list, "", kiln_span_of(")"));
        }
    }
    return list;
}

static void print_wrapped(const char *label, const char *text)
{
    const size_t indent = strlen(label);
    size_t column = indent;
    fputs(label, stdout);
    for (kiln_span rest = kiln_span_of(text); rest.size;) {
        kiln_span word = kiln_take_word(&rest);
        if (column + 1 + word.size > HELP_WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        printf(" %.*s", KILN_SHOW(word));
        column += 1 + word.size;
    }
    putchar('\n');
}

void print_formats(void)
{
    print_wrapped("  Reads: ", list_formats(READABLE_TITLES).text);
    print_wrapped("  Writes:", list_formats(WRITABLE_NOTES).text);
}

bool is_writable(kiln_format format)
{
    const kiln_format_info *info = kiln_get_format_info(format);
    return info && info->writable;
}
