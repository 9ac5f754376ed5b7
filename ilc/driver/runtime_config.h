// Reads NAME.runtimeconfig.json: the frameworks that a program asks for, and its knobs.
#ifndef ILC_DRIVER_RUNTIME_CONFIG_H
#define ILC_DRIVER_RUNTIME_CONFIG_H

#include "ilc/driver/json.h"
#include "ilc/driver/versions.h"

#define CORE_FRAMEWORK "Microsoft.NETCore.App"
#define WEB_FRAMEWORK "Microsoft.AspNetCore.App"

typedef struct {
    FrameworkRequest core;
    FrameworkRequest web;   // its name is NULL unless the program wants an installed ASP.NET Core
    const Json *properties; // or NULL
} RuntimeConfig;

// The file may be absent. Exits with a message if it is malformed, or asks for a framework that ilc cannot give.
RuntimeConfig runtime_config_read(Arena *arena, const Options *options, const char *path);

#endif
