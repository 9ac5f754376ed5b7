// Runs other programs, never through a shell.
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include "support/map.h"
#include "support/text.h"

// `words` end with NULL, and the first is looked for on the PATH. What the program prints, on either stream, is added
// to `messages` without its last line break. False if it cannot be started, is killed, or exits with another status
// than zero; `messages` then says why.
bool process_run(const char *const *words, Text *messages);

// Tells the running executable from any other build of it, provided that it was linked with --build-id.
Key process_build_key(void);

// $TMPDIR, or else /tmp.
const char *temporary_folder(void);

#endif
