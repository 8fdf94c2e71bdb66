/* Random edits to scenes in many styles, checked against a plain list of what the entities should
 * be. */
#include "world_support.h"

enum { MAX_ENTITIES = 400, EDITS = 25, SEEDS = 8 };

static const char *const SCENES[] = {
    "# K\xC3\xB6ln \xE2\x98\x83\nmeshkiln: 1\nprefabs:\n  tree:  # two parts\n    children:\n"
    "      - {name: trunk, position: [0, 1, 0]}\n      - name: top\n        children: [{name: "
    "bird}]\n"
    "entities:\n  # first\n  - {name: a, position: &spot [1, 2, 3]}   # flow\n\n  - name: b   # "
    "block\n"
    "    position:\n      - 4\n      - 5\n      - 6\n    children:\n      - {name: c, position: "
    "*spot}\n"
    "      -\n        name: \"d\"\n        hidden: no\n  - {prefab: tree}\n  - prefab: tree\n    "
    "position: [7, 0, 0]\n# last\n",

    "meshkiln: 1\r\nentities:\r\n- &base\r\n  name: a\r\n  position: [1, 0, 0]\r\n  children: "
    "&kids\r\n"
    "  - name: >-\r\n      folded\r\n  - &leaf {name: leaf, position: [0, 2, 0]}\r\n- *base\r\n"
    "- {<<: *base, name: merged}\r\n- name: other\r\n  children: *kids\r\n- <<: [*leaf, "
    "*base]\r\n- *leaf",

    "{\"meshkiln\": 1, \"entities\": [\n  {\"name\": \"a\", \"children\": []},  # one\n  # two\n"
    "  {\"name\": \"b\",\n   \"position\": [1,1,1], \"children\": [name: pair, {name: e, children: "
    "}]},\n  {}\n]}\n",

    "entities:\nmeshkiln: 1\n"};

typedef struct expected_entity {
    const char *name;
    kiln_vec3 position;
} expected_entity;

typedef struct expectation {
    size_t count;
    expected_entity entities[MAX_ENTITIES];
} expectation;

static void add_expected(expectation *out, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        out->entities[out->count++] =
            (expected_entity){text_of("%s", name_of(i)), kiln_vec3_of(position_of(i))};
    }
}

/* Makes one edit, and gives the entities that it should leave, in their order. */
static void edit_at_random(generator *source, expectation *out)
{
    static const char *const names[] = {"x",       "null", "a: b",  "# no", "\xE6\x9C\xA8",
                                        "- \"q\"", "[1]",  "*spot", " "};
    const uint32_t count = (uint32_t)seen.outline->entities.count;
    const uint32_t kind = count ? random_below(source, 6) : 0;
    const uint32_t at = count ? random_below(source, count) : 0;
    const kiln_entity entity = count ? *entity_at(&seen, at) : (kiln_entity){0};
    uint32_t parent = random_below(source, count + 1) - 1;
    out->count = 0;
    select_entity(&seen, count ? at : KILN_NONE, KILN_NONE);
    if (kind == 0) {
        add_expected(out, 0, count);
        out->entities[out->count++] = (expected_entity){"new", {1, 2, 3}};
        assert_true(add_entity(&seen, "name: new, position: [1, 2, 3]"));
    } else if (kind == 1) {
        add_expected(out, 0, count);
        out->entities[at].name = names[random_below(source, COUNT_OF(names))];
        assert_true(rename_selection(&seen, out->entities[at].name));
    } else if (kind == 2 && !entity.part) {
        add_expected(out, 0, at);
        add_expected(out, entity.end, count);
        assert_true(delete_selection(&seen));
    } else if (kind == 3 && !entity.part && count < MAX_ENTITIES / 4) {
        add_expected(out, 0, entity.end);
        add_expected(out, at, count);
        out->entities[entity.end].name = NULL; /* it may be numbered */
        assert_true(duplicate_selection(&seen));
    } else if (kind == 4 && !entity.part && parent != entity.parent &&
               (parent < at || parent >= entity.end)) {
        const uint32_t place = parent == KILN_NONE ? count : entity_at(&seen, parent)->end;
        const bool moves_up = place <= at;
        add_expected(out, 0, moves_up ? place : at);
        add_expected(out, moves_up ? at : entity.end, moves_up ? entity.end : place);
        add_expected(out, moves_up ? place : at, moves_up ? at : entity.end);
        add_expected(out, moves_up ? entity.end : place, count);
        assert_true(reparent_selection(&seen, parent, KILN_NONE));
    } else {
        add_expected(out, 0, count);
        for (uint32_t i = at; i < entity.end; i++) {
            out->entities[i].position.y += 0.5;
        }
        assert_true(move_by(0, 0.5, 0));
    }
}

static bool is_as_expected(const expectation *wanted)
{
    bool same = wanted->count == seen.outline->entities.count;
    for (uint32_t i = 0; same && i < wanted->count; i++) {
        const expected_entity *each = &wanted->entities[i];
        same = (!each->name || strcmp(each->name, name_of(i)) == 0) &&
               kiln_length(kiln_subtract(each->position, kiln_vec3_of(position_of(i)))) < 1e-6;
    }
    return same;
}

TEST(random_edits_reload_as_the_edited_scene_and_undo_to_the_original_bytes)
{
    static expectation wanted;
    for (uint64_t seed = 0; seed < SEEDS * COUNT_OF(SCENES); seed++) {
        generator source = {seed};
        const char *original = SCENES[seed % COUNT_OF(SCENES)];
        open_world(write_text("s.yaml", original));
        assert_string_equal(seen.error.message, "");
        for (int i = 0; i < EDITS; i++) {
            const char *before = text_of("%s", seen.document.text.data);
            edit_at_random(&source, &wanted);
            if (!is_as_expected(&wanted)) {
                fail_msg("seed %d, edit %d turned\n%s\ninto\n%s", (int)seed, i, before,
                         seen.document.text.data);
            }
        }
        const char *edited = text_of("%s", seen.document.text.data);
        assert_int_equal(strstr(edited, "# last") != NULL, strstr(original, "# last") != NULL);
        yaml_path selection;
        while (undo_change(&seen.document, &selection)) {
        }
        assert_string_equal(seen.document.text.data, original);
        while (redo_change(&seen.document, &selection)) {
        }
        assert_string_equal(seen.document.text.data, edited);
        stop_world(&seen);
    }
}

TEST(an_edit_changes_only_the_lines_of_its_entity)
{
    open_world(write_text("s.yaml", SCENES[0]));
    select_entity(&seen, 1, KILN_NONE);
    assert_true(rename_selection(&seen, "bee"));
    assert_string_equal(seen.document.text.data, replaced(SCENES[0], "name: b ", "name: bee "));
    undo_edit(&seen);
    select_entity(&seen, 3, KILN_NONE);
    assert_true(delete_selection(&seen));
    assert_string_equal(
        seen.document.text.data,
        replaced(SCENES[0], "      -\n        name: \"d\"\n        hidden: no\n", ""));
    stop_world(&seen);
}
