# Third-party libraries, each as a target named deps::NAME.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# warpbook_dependency(NAME MODULE... [ALSO LIBRARY...] [SHARED]) takes the first pkg-config module
# that exists. With WARPBOOK_STATIC it links the archives, but never the C library's: the driver
# and NVRTC are loaded at run time, which a wholly static program cannot do.
function(warpbook_dependency name)
    cmake_parse_arguments(arg "SHARED" "" "ALSO" ${ARGN})
    pkg_search_module(${name} REQUIRED ${arg_UNPARSED_ARGUMENTS})
    set(libraries ${arg_ALSO} ${${name}_LINK_LIBRARIES})
    if(WARPBOOK_STATIC AND NOT arg_SHARED)
        set(archives ${arg_ALSO} ${${name}_STATIC_LIBRARIES})
        list(REMOVE_ITEM archives m dl rt pthread)
        list(TRANSFORM archives REPLACE "(.+)" "-l:lib\\1.a")
        list(JOIN archives "," archives)
        set(libraries -Wl,--start-group,${archives},--end-group m)
    endif()
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIRS})
    target_compile_options(deps::${name} INTERFACE ${${name}_CFLAGS_OTHER})
    target_link_directories(deps::${name} INTERFACE ${${name}_LIBRARY_DIRS})
    target_link_libraries(deps::${name} INTERFACE ${libraries})
endfunction()

warpbook_dependency(glib glib-2.0)
warpbook_dependency(jansson jansson)
warpbook_dependency(lua lua5.4 lua-5.4 lua>=5.4)
warpbook_dependency(ncurses ncursesw)
warpbook_dependency(cmark libcmark-gfm ALSO cmark-gfm-extensions)
warpbook_dependency(seccomp libseccomp)
warpbook_dependency(minizip minizip ALSO z)

warpbook_dependency(archive libarchive SHARED)
if(WARPBOOK_STATIC)
    # Only tar and gzip are used, so its other formats' libraries are not needed.
    set_property(TARGET deps::archive PROPERTY INTERFACE_LINK_LIBRARIES -l:libarchive.a -l:libz.a)
endif()

# libcsv has no pkg-config module.
find_library(csv_library csv REQUIRED)
add_library(deps::csv INTERFACE IMPORTED GLOBAL)
target_link_libraries(deps::csv INTERFACE $<IF:$<BOOL:${WARPBOOK_STATIC}>,-l:libcsv.a,${csv_library}>)
