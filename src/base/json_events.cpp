#include "base/json_events.h"

// The parser is given its only memory, so nothing needs the C++ library at run time.
#define RAPIDJSON_NEW(type) nullptr
#define RAPIDJSON_DELETE(pointer) static_cast<void>(pointer)

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

namespace
{

class FixedAllocator
{
    void *memory;

  public:
    explicit FixedAllocator(void *given) : memory(given)
    {
    }

    void *Realloc(void * /*old*/, size_t /*old_size*/, size_t /*size*/) const
    {
        return memory;
    }
    static void Free(void * /*pointer*/)
    {
    }
};

class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler>
{
    kiln_json_builder *builder;

  public:
    explicit Handler(kiln_json_builder *given) : builder(given)
    {
    }

    bool Null() const
    {
        return kiln_json_on_value(builder, KILN_JSON_NULL, nullptr, 0);
    }
    bool Bool(bool value) const
    {
        return kiln_json_on_value(builder, value ? KILN_JSON_TRUE : KILN_JSON_FALSE, nullptr, 0);
    }
    bool RawNumber(const char *text, rapidjson::SizeType size, bool /*copy*/) const
    {
        return kiln_json_on_value(builder, KILN_JSON_NUMBER, text, size);
    }
    bool String(const char *text, rapidjson::SizeType size, bool /*copy*/) const
    {
        return kiln_json_on_value(builder, KILN_JSON_STRING, text, size);
    }
    bool Key(const char *text, rapidjson::SizeType size, bool /*copy*/) const
    {
        return kiln_json_on_key(builder, text, size);
    }
    bool StartObject() const
    {
        return kiln_json_on_value(builder, KILN_JSON_OBJECT, nullptr, 0);
    }
    bool StartArray() const
    {
        return kiln_json_on_value(builder, KILN_JSON_ARRAY, nullptr, 0);
    }
    bool EndObject(rapidjson::SizeType count) const
    {
        return kiln_json_on_end(builder, count);
    }
    bool EndArray(rapidjson::SizeType count) const
    {
        return kiln_json_on_end(builder, count);
    }
};

} // namespace

bool kiln_json_events(char *text, size_t size, void *stack, size_t stack_size,
                      kiln_json_builder *builder, kiln_json_error *error)
{
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                               rapidjson::kParseNumbersAsStringsFlag;
    FixedAllocator allocator{stack};
    rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, FixedAllocator> reader(
        &allocator, stack_size);
    rapidjson::InsituStringStream stream(text);
    Handler handler(builder);
    rapidjson::ParseResult result = reader.Parse<flags>(stream, handler);

    // RapidJSON takes a zero byte for the end of the text.
    if (!result.IsError() && stream.Tell() < size) {
        result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
    }
    bool is_invalid = result.IsError() && result.Code() != rapidjson::kParseErrorTermination;
    error->text = is_invalid ? rapidjson::GetParseError_En(result.Code()) : nullptr;
    error->offset = result.Offset();
    error->is_at_end = stream.Tell() >= size;
    return !result.IsError();
}
