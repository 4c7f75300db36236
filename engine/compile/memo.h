/* Keeps other slow results in the compilers' cache, which no confined child can reach. A memo holds
 * for one build of Warpbook and one toolkit. `subject` must spell out all else that it rests on. */
#pragma once

/* A new string, or NULL when there is none. */
char *memo_recall(const char *subject);
void memo_keep(const char *subject, const char *text);
