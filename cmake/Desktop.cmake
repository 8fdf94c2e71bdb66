# Makes the thumbnailer and the MIME types from the format table. The table is read as text, because
# a cross build cannot run a program.

# shared-mime-info defines these.
set(standard_types model/gltf-binary model/gltf+json model/obj model/stl)

# What identifies a type, apart from its extension.
set(rules_model/vnd.collada+xml [[
    <sub-class-of type="application/xml"/>
    <root-XML namespaceURI="http://www.collada.org/2005/11/COLLADASchema" localName="COLLADA"/>
    <root-XML namespaceURI="http://www.collada.org/2008/03/COLLADASchema" localName="COLLADA"/>
]])
set(rules_model/x-collada+zip "    <sub-class-of type=\"application/zip\"/>\n")
set(rules_model/vnd.usdz+zip ${rules_model/x-collada+zip})
set(rules_model/x-fbx [[
    <magic>
      <match type="string" value="Kaydara FBX Binary" offset="0"/>
    </magic>
]])
set(rules_model/x-vrm "    <sub-class-of type=\"model/gltf-binary\"/>\n")
set(rules_model/x-md5mesh "    <sub-class-of type=\"text/plain\"/>\n")
set(rules_model/x-md5anim ${rules_model/x-md5mesh})
set(rules_model/x-bvh ${rules_model/x-md5mesh})

set(format_table ${CMAKE_CURRENT_LIST_DIR}/../src/formats/format.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${format_table})
file(READ ${format_table} format_source)
set(text "\"([^\"]*)\",[ \n]*")
set(row_pattern "NAMES\\(${text}${text}${text}${text}")
string(REGEX MATCHALL "${row_pattern}" format_rows "${format_source}")

set(thumbnailed_types "")
set(mime_definitions "")
foreach(row IN LISTS format_rows)
    string(REGEX MATCH "${row_pattern}" row "${row}")
    set(title "${CMAKE_MATCH_2}")
    string(REPLACE " " ";" extensions "${CMAKE_MATCH_3}")
    string(REPLACE " " ";" types "${CMAKE_MATCH_4}")
    foreach(type extension IN ZIP_LISTS types extensions)
        if(type)
            string(APPEND thumbnailed_types "${type};")
        endif()
        if(type AND NOT type IN_LIST standard_types)
            string(APPEND mime_definitions "  <mime-type type=\"${type}\">\n"
                "    <comment>${title} model</comment>\n${rules_${type}}"
                "    <glob pattern=\"*.${extension}\"/>\n  </mime-type>\n")
        endif()
    endforeach()
endforeach()
if(NOT mime_definitions)
    message(FATAL_ERROR "No MIME type was found in ${format_table}")
endif()

foreach(name mime-types.xml meshkiln.thumbnailer)
    configure_file(${packaging}/${name}.in ${generated}/${name} @ONLY)
endforeach()
install(FILES ${generated}/mime-types.xml RENAME meshkiln.xml DESTINATION ${data}/mime/packages)
if(MESHKILN_RENDERER)
    install(FILES ${generated}/meshkiln.thumbnailer DESTINATION ${data}/thumbnailers)
endif()
