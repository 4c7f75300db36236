# One test for each lab of the course, and one for the chapters' links.
option(WARPBOOK_VERIFY_FULLY "Verify labs with many seeds and with mutants, and on a GPU if any" OFF)
if(NOT WARPBOOK_VERIFY_FULLY)
    set(depth --quick --device sim)
endif()

# Sanitizers make modelling several times slower. These labs have one of each kind of speed check.
set(timed_under_sanitizers vector-add shuffle-reduction tma-wgmma fp8-scaling offload-break-even)

file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/labs/*/lab.lua)
foreach(script IN LISTS scripts)
    cmake_path(GET script PARENT_PATH folder)
    cmake_path(GET folder FILENAME lab)
    set(timing)
    if(WARPBOOK_SANITIZE AND NOT lab IN_LIST timed_under_sanitizers)
        set(timing --untimed)
    endif()
    add_test(NAME lab.${lab}
             COMMAND warpbook lab verify ${lab} ${depth} ${timing} --course ${PROJECT_SOURCE_DIR})
    set_tests_properties(lab.${lab} PROPERTIES LABELS labs TIMEOUT 900)
endforeach()
add_test(NAME lab.chapters COMMAND warpbook lab verify --chapters --course ${PROJECT_SOURCE_DIR})
