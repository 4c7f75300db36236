/* The archives of engine/host/runtime are part of this program, so there is nothing to install. */
#define INCLUDE_ARCHIVE(name)                                                         \
    __asm__(".pushsection .rodata\n"                                                  \
            ".global " #name "_archive, " #name "_archive_end\n" #name "_archive:\n"  \
            ".incbin \"" ARCHIVE_FOLDER "/lib" #name ".a\"\n" #name "_archive_end:\n" \
            ".popsection")

INCLUDE_ARCHIVE(stand_in_runtime);
INCLUDE_ARCHIVE(watcher);
