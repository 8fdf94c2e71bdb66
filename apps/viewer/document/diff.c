/* The differences come from Myers, "An O(ND) Difference Algorithm and Its Variations". */
#include "document/diff.h"

/* Past this many changed lines, all between the first and the last counts as one change. */
enum { MAX_DISTANCE = 2000 };

typedef KILN_LIST(kiln_span) line_list;

/* Lines `start` to `end` of the old text became `new_start` to `new_end` of the new one. */
typedef struct hunk {
    size_t start, end, new_start, new_end;
} hunk;

typedef struct diff {
    line_list old, new;
    KILN_LIST(hunk) hunks; /* the last first */
} diff;

/* Each line keeps its line end. */
static bool split_lines(kiln_arena *arena, kiln_span text, line_list *out)
{
    while (text.size) {
        const char *start = kiln_take_line(&text).data;
        if (!KILN_APPEND(arena, out, kiln_span_between(start, text.data))) {
            return false;
        }
    }
    return true;
}

/* A last line that gains a line end has not changed. */
static bool same_line(kiln_span a, kiln_span b)
{
    return kiln_span_equal(kiln_take_line(&a), kiln_take_line(&b));
}

static bool add_hunk(kiln_arena *arena, diff *d, hunk added)
{
    if (d->hunks.count) {
        hunk *later = &d->hunks.items[d->hunks.count - 1];
        if (later->start == added.end && later->new_start == added.new_end) {
            later->start = added.start;
            later->new_start = added.new_start;
            return true;
        }
    }
    return KILN_APPEND(arena, &d->hunks, added);
}

/* `before` is the row of one edit fewer. Entry i of row e is the furthest x on diagonal 2i - e. */
static bool comes_by_insertion(const size_t *before, size_t edits, size_t i)
{
    return i == 0 || (i < edits && before[i - 1] < before[i]);
}

static bool trace_back(kiln_arena *arena, diff *d, size_t *const *rows, size_t edits, size_t i,
                       size_t first)
{
    for (; edits > 0; edits--) {
        bool inserts = comes_by_insertion(rows[edits - 1], edits, i);
        i -= !inserts;
        size_t x = first + rows[edits - 1][i];
        size_t y = x + edits - 1 - 2 * i;
        if (!add_hunk(arena, d, (hunk){x, x + !inserts, y, y + inserts})) {
            return false;
        }
    }
    return true;
}

static bool compare_middle(kiln_arena *arena, diff *d, hunk all)
{
    const size_t width = all.end - all.start;
    const size_t height = all.new_end - all.new_start;
    size_t **rows = kiln_alloc(arena, MAX_DISTANCE, sizeof *rows);
    for (size_t edits = 0; rows && edits < MAX_DISTANCE; edits++) {
        if (!(rows[edits] = kiln_alloc(arena, edits + 1, sizeof **rows))) {
            return false;
        }
        for (size_t i = 0; i <= edits; i++) {
            size_t x = 0;
            if (edits) {
                const size_t *before = rows[edits - 1];
                x = comes_by_insertion(before, edits, i) ? before[i] : before[i - 1] + 1;
            }
            size_t y = x + edits - 2 * i;
            while (x < width && y < height &&
                   same_line(d->old.items[all.start + x], d->new.items[all.start + y])) {
                x++;
                y++;
            }
            rows[edits][i] = x;
            if (x == width && y == height) {
                return trace_back(arena, d, rows, edits, i, all.start);
            }
        }
    }
    return rows && add_hunk(arena, d, all);
}

static bool compare(kiln_arena *arena, kiln_span before, kiln_span after, diff *out)
{
    *out = (diff){0};
    if (!split_lines(arena, before, &out->old) || !split_lines(arena, after, &out->new)) {
        return false;
    }
    hunk all = {0, out->old.count, 0, out->new.count};
    while (all.start < all.end && all.start < all.new_end &&
           same_line(out->old.items[all.start], out->new.items[all.start])) {
        all.new_start = ++all.start;
    }
    while (all.start < all.end && all.start < all.new_end &&
           same_line(out->old.items[all.end - 1], out->new.items[all.new_end - 1])) {
        all.end--;
        all.new_end--;
    }
    return compare_middle(arena, out, all);
}

/* How alike two lines are: the length of their common start and end. */
static size_t likeness(kiln_span a, kiln_span b)
{
    size_t limit = a.size < b.size ? a.size : b.size;
    size_t start = 0;
    size_t end = 0;
    while (start < limit && a.data[start] == b.data[start]) {
        start++;
    }
    while (start + end < limit && a.data[a.size - 1 - end] == b.data[b.size - 1 - end]) {
        end++;
    }
    return start + end;
}

static const char *follow_into_hunk(const diff *d, hunk changed, size_t line)
{
    if (changed.end - changed.start == changed.new_end - changed.new_start) {
        return d->new.items[changed.new_start + line - changed.start].data;
    }
    const char *best = NULL;
    size_t best_likeness = d->old.items[line].size / 2;
    for (size_t i = changed.new_start; i < changed.new_end; i++) {
        size_t each = likeness(d->old.items[line], d->new.items[i]);
        if (each > best_likeness) {
            best_likeness = each;
            best = d->new.items[i].data;
        }
    }
    return best;
}

const char *follow_line(kiln_arena *arena, kiln_span before, kiln_span after, const char *at)
{
    diff d;
    size_t line = 0;
    if (!compare(arena, before, after, &d) || !d.old.count) {
        return NULL;
    }
    while (line + 1 < d.old.count && d.old.items[line + 1].data <= at) {
        line++;
    }
    for (size_t i = 0; i < d.hunks.count; i++) {
        const hunk each = d.hunks.items[i];
        if (line >= each.end) {
            return d.new.items[each.new_end + line - each.end].data;
        }
        if (line >= each.start) {
            return follow_into_hunk(&d, each, line);
        }
    }
    return d.new.items[line].data;
}

static size_t indent_of(kiln_span line)
{
    size_t count = 0;
    while (count < line.size && line.data[count] == ' ') {
        count++;
    }
    return count;
}

static bool is_same_change(const diff *a, hunk x, const diff *b, hunk y)
{
    bool same =
        x.start == y.start && x.end == y.end && x.new_end - x.new_start == y.new_end - y.new_start;
    for (size_t i = 0; same && i < x.new_end - x.new_start; i++) {
        same = same_line(a->new.items[x.new_start + i], b->new.items[y.new_start + i]);
    }
    return same;
}

/* In YAML, an indented line belongs to the one above it. So lines that are added directly after the
 * other side's change must not be deeper than that, or they could end up in another entity. */
static bool conflicts(const diff *a, hunk first, const diff *b, hunk second)
{
    if (first.end != second.start) {
        return first.end > second.start;
    }
    bool keeps_lines = first.end - first.start == first.new_end - first.new_start;
    if (keeps_lines || second.new_start == second.new_end || second.start < second.end) {
        return false;
    }
    kiln_span top =
        first.start < first.end ? a->old.items[first.start] : a->new.items[first.new_start];
    return indent_of(b->new.items[second.new_start]) > indent_of(top);
}

/* Of two insertions at one place, the deeper one goes first. */
static bool comes_first(const diff *a, hunk x, const diff *b, hunk y)
{
    if (x.start != y.start || x.end != y.end) {
        return x.start != y.start ? x.start < y.start : x.end < y.end;
    }
    return x.start < x.end ||
           indent_of(a->new.items[x.new_start]) >= indent_of(b->new.items[y.new_start]);
}

static void put_lines(kiln_buffer *out, const line_list *lines, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        if (out->bytes.count && !strchr("\r\n", out->bytes.items[out->bytes.count - 1])) {
            kiln_put_char(out, '\n');
        }
        kiln_put_bytes(out, lines->items[i].data, lines->items[i].size);
    }
}

static hunk next_hunk(const diff *d)
{
    return d->hunks.items[d->hunks.count - 1];
}

bool merge_texts(kiln_span base, kiln_span ours, kiln_span theirs, kiln_buffer *out)
{
    diff sides[2];
    size_t done = 0;
    if (!compare(out->arena, base, theirs, &sides[0]) ||
        !compare(out->arena, base, ours, &sides[1])) {
        return false;
    }
    while (sides[0].hunks.count || sides[1].hunks.count) {
        size_t which = !sides[0].hunks.count;
        if (!which && sides[1].hunks.count) {
            which = !comes_first(&sides[0], next_hunk(&sides[0]), &sides[1], next_hunk(&sides[1]));
        }
        diff *side = &sides[which];
        diff *other = &sides[!which];
        const hunk change = next_hunk(side);
        if (other->hunks.count && is_same_change(side, change, other, next_hunk(other))) {
            other->hunks.count--;
        } else if (other->hunks.count && conflicts(side, change, other, next_hunk(other))) {
            return false;
        }
        put_lines(out, &side->old, done, change.start);
        put_lines(out, &side->new, change.new_start, change.new_end);
        done = change.end;
        side->hunks.count--;
    }
    put_lines(out, &sides[0].old, done, sides[0].old.count);
    return !out->failed;
}
