# What only the glTF reader needs.
find_path(MESHKILN_RAPIDJSON rapidjson/reader.h REQUIRED)
target_include_directories(meshkiln_objects SYSTEM PRIVATE ${MESHKILN_RAPIDJSON})
