cmake_minimum_required(VERSION 3.18)
project(classifier C)

# Where `scons install` put this ABI's build. docs/android.md has the command.
set(arm_compute_c_DIR "${CMAKE_CURRENT_SOURCE_DIR}/arm_compute_c/${ANDROID_ABI}/lib/cmake/arm_compute_c")
find_package(arm_compute_c 0.1 REQUIRED)

add_library(classifier SHARED classifier.c)
target_link_libraries(classifier PRIVATE arm_compute_c::static android)
# Keeps only what is called, exports only the JNI functions, and suits phones with 16 KiB pages.
target_link_options(classifier PRIVATE
    LINKER:--gc-sections LINKER:--exclude-libs,ALL LINKER:-z,max-page-size=16384)
