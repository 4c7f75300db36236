#pragma once

/* A copy of a whole program's text with spaces in place of its host functions and of the headers
 * that only those use, so that NVRTC may be able to compile it. It goes by the look of the text,
 * and loses the kernels that are templates, since host code instantiates those. */
char *device_only_text(const char *text);
