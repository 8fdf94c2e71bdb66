#include "formats/gltf/draco_module.h"

#include <draco/compression/decode.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace
{

// Draco sizes its arrays by the counts that a file claims. It is linked into this module together
// with a private operator new, which holds it to the memory limit.
thread_local size_t bytes_left = SIZE_MAX;
constexpr size_t HEADER_SIZE = alignof(std::max_align_t);

template <typename T>
gltf_draco_status convert(const draco::PointAttribute &source, gltf_draco_job &job,
                          gltf_draco_attribute &attribute)
{
    auto *out =
        static_cast<T *>(job.alloc(job.user, job.vertex_count, attribute.width * sizeof(T)));
    if (out == nullptr) {
        return GLTF_DRACO_NO_MEMORY;
    }
    attribute.data = out;
    for (draco::PointIndex i(0); i < static_cast<uint32_t>(job.vertex_count); ++i) {
        bool is_mapped = source.is_mapping_identity() || i.value() < source.indices_map_size();
        if (!is_mapped || source.mapped_index(i).value() >= source.size()) {
            return GLTF_DRACO_DAMAGED;
        }
        if (!source.ConvertValue<T>(source.mapped_index(i), static_cast<int8_t>(attribute.width),
                                    out + size_t{i.value()} * attribute.width)) {
            return GLTF_DRACO_WRONG_ATTRIBUTE;
        }
    }
    return GLTF_DRACO_OK;
}

gltf_draco_status read_attribute(const draco::PointCloud &points, gltf_draco_job &job,
                                 gltf_draco_attribute &attribute)
{
    const draco::PointAttribute *source = points.GetAttributeByUniqueId(attribute.id);
    if (source == nullptr) {
        return GLTF_DRACO_WRONG_ATTRIBUTE;
    }
    switch (attribute.component_type) {
    case 5120:
        return convert<int8_t>(*source, job, attribute);
    case 5121:
        return convert<uint8_t>(*source, job, attribute);
    case 5122:
        return convert<int16_t>(*source, job, attribute);
    case 5123:
        return convert<uint16_t>(*source, job, attribute);
    case 5125:
        return convert<uint32_t>(*source, job, attribute);
    default:
        return convert<float>(*source, job, attribute);
    }
}

bool read_faces(const draco::Mesh &mesh, gltf_draco_job &job)
{
    job.index_count = 3 * size_t{mesh.num_faces()};
    job.indices = static_cast<uint32_t *>(job.alloc(job.user, job.index_count, sizeof(uint32_t)));
    for (size_t i = 0; job.indices != nullptr && i < job.index_count; i++) {
        job.indices[i] = mesh.face(draco::FaceIndex(static_cast<uint32_t>(i / 3)))[i % 3].value();
    }
    return job.indices != nullptr;
}

gltf_draco_status decode(gltf_draco_job &job)
{
    draco::DecoderBuffer buffer;
    buffer.Init(job.bytes, job.size);
    auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
    auto points = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    if (!type.ok() || !points.ok()) {
        return GLTF_DRACO_DAMAGED;
    }
    job.vertex_count = points.value()->num_points();
    if (type.value() == draco::TRIANGULAR_MESH &&
        !read_faces(static_cast<const draco::Mesh &>(*points.value()), job)) {
        return GLTF_DRACO_NO_MEMORY;
    }
    gltf_draco_status status = GLTF_DRACO_OK;
    for (size_t i = 0; status == GLTF_DRACO_OK && i < job.attribute_count; i++) {
        status = read_attribute(*points.value(), job, job.attributes[i]);
    }
    return status;
}

} // namespace

void *operator new(size_t size)
{
    bool fits = size <= bytes_left && size <= SIZE_MAX - HEADER_SIZE;
    auto *block = static_cast<char *>(fits ? std::malloc(size + HEADER_SIZE) : nullptr);
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    bytes_left -= size;
    std::memcpy(block, &size, sizeof size);
    return block + HEADER_SIZE;
}

void operator delete(void *memory) noexcept
{
    if (memory != nullptr) {
        char *block = static_cast<char *>(memory) - HEADER_SIZE;
        size_t size = 0;
        std::memcpy(&size, block, sizeof size);
        bytes_left += size;
        std::free(block);
    }
}

void operator delete(void *memory, size_t /*size*/) noexcept
{
    operator delete(memory);
}

gltf_draco_status kiln_draco_decode_1(gltf_draco_job *job)
{
    bytes_left = job->memory_limit;
    gltf_draco_status status = GLTF_DRACO_OK;
    try {
        status = decode(*job);
    } catch (const std::bad_alloc &) {
        status = GLTF_DRACO_NO_MEMORY;
    } catch (const std::exception &) {
        status = GLTF_DRACO_DAMAGED;
    }
    bytes_left = SIZE_MAX; // where this is linked in, meshoptimizer shares the operator
    return status;
}
