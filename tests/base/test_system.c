#include "base/encoding.h"
#include "base/os/os.h"
#include "support/support.h"

TEST(the_memory_limit_is_the_lowest_among_a_cgroup_and_its_ancestors)
{
    write_text("groups/a/memory.max", "3000\n");
    write_text("groups/a/b/memory.max", "max\n");
    write_text("groups/memory/memory.limit_in_bytes", "2000\n");
    assert_int_equal(kiln_os_cgroup_memory_limit(write_text("v2", "0::/a/b\n"), "groups"), 3000);
    write_text("v1", "5:cpu:/a\n4:memory:/docker/hidden\n0::/\n");
    assert_int_equal(kiln_os_cgroup_memory_limit("v1", "groups"), 2000);
    assert_true(kiln_os_cgroup_memory_limit(write_text("top", "0::/\n"), "groups") == UINT64_MAX);
    write_text("groups/memory.max", "1000\n");
    assert_int_equal(kiln_os_cgroup_memory_limit("top", "groups"), 1000);
}

TEST(the_default_memory_limit_follows_the_address_space_limit)
{
#ifdef KILN_SANITIZED
    skip();
#endif
    expect_exit(run_meshkiln_with((run_setup){.memory_limit = 100}, "info", "/dev/zero"), 1,
                "memory limit of 75 MiB");
}

typedef struct decoded {
    const char *text; /* or the error */
    size_t warning_count;
} decoded;

static decoded decode_with(bool (*decode)(kiln_context *, const char *, kiln_span *),
                           const char *encoding, const char *bytes)
{
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_context ctx;
    kiln_context_start(&ctx, "in", kiln_limits_with_defaults(NULL), &budget);
    ctx.encoding = encoding;
    kiln_span text = kiln_span_of(bytes);
    bool ok = decode(&ctx, "in", &text);
    decoded result = {ok ? text_of("%.*s", KILN_SHOW(text)) : text_of("%s", ctx.error.message),
                      ctx.warnings.count};
    kiln_context_finish(&ctx, ok, NULL);
    return result;
}

TEST(a_named_encoding_applies_unless_the_text_has_a_byte_order_mark)
{
    /* These two bytes of GBK are also valid UTF-8. */
    assert_string_equal(decode_with(kiln_decode_text, "GBK", "\xC4\xBE").text, "\u6728");
    assert_string_equal(decode_with(kiln_decode_text, "GBK", "\uFEFF\u6728").text, "\u6728");
    assert_string_equal(decode_with(kiln_decode_text, "CP1258", "o a").text, "o a");
    expect_contains(decode_with(kiln_decode_text, "GBK", "a\n\xFF\xFF").text, "in:2: a character");
    assert_true(kiln_is_encoding("cp932"));
    assert_false(kiln_is_encoding("klingon"));
    assert_false(kiln_is_encoding(""));
}

TEST(a_utf8_format_uses_another_encoding_only_if_it_must)
{
    assert_string_equal(decode_with(kiln_decode_utf8_text, "GBK", "\u6728").text, "\u6728");
    assert_string_equal(decode_with(kiln_decode_utf8_text, "GBK", "\xB7\xBF").text, "\u623F");
    decoded unnamed = decode_with(kiln_decode_utf8_text, NULL, "caf\xE9");
    assert_string_equal(unnamed.text, "caf\u00E9");
    assert_int_equal(unnamed.warning_count, 1);
}
