# Tells `meshkiln --version` what is built in.
set(built_with "")
foreach(module ${MESHKILN_MODULES})
    string(STRIP "${module} ${meshkiln_modules_${module}_VERSION}" entry)
    string(APPEND built_with "${entry}, ")
endforeach()
set_property(SOURCE apps/cli/version.c PROPERTY COMPILE_DEFINITIONS
    MESHKILN_HAS_RENDERER=$<BOOL:${MESHKILN_RENDERER}>
    MESHKILN_BUILT_WITH="${built_with}meshoptimizer, GLU, RapidJSON, fast_float, dragonbox")
