#include "ilc/driver/runtime_config.h"

#include <strings.h>

#include "ilc/driver/console.h"

// ilc stays within one version of .NET, where the values of rollForward differ only in whether they take another patch.
static PatchRule rule_named(const char *policy, const char *origin) {
    static const char *const rolling[] = {"LatestPatch", "Minor", "LatestMinor", "Major", "LatestMajor"};
    for (size_t i = 0; i < COUNT_OF(rolling); i++)
        if (strcasecmp(policy, rolling[i]) == 0)
            return PATCH_NEWEST;
    if (strcasecmp(policy, "Disable") != 0)
        console_fail(EXIT_BAD_INPUT,
                     "%s: \"%s\" is no way to roll forward; expected Disable, LatestPatch, Minor, LatestMinor, Major "
                     "or LatestMajor",
                     origin, policy);
    return PATCH_EXACT;
}

// `settings` is runtimeOptions or one framework. Either has rollForward, or else the two settings that it replaced.
static PatchRule read_rule(const Json *settings, PatchRule inherited) {
    const Json *policy = json_member(settings, "rollForward", KIND_STRING);
    const Json *patches = json_member(settings, "applyPatches", KIND_BOOLEAN);
    const Json *fallback = json_member(settings, "rollForwardOnNoCandidateFx", KIND_NUMBER);
    if (policy)
        return rule_named(policy->text, policy->path);
    if (!patches)
        return inherited;
    if (same_text(patches->text, "true"))
        return PATCH_NEWEST;
    return fallback && same_text(fallback->text, "0") ? PATCH_EXACT : PATCH_OLDEST;
}

static FrameworkRequest read_request(const Json *framework, PatchRule rule) {
    const char *name = json_text(framework, "name"), *version = json_text(framework, "version");
    const char *path = framework->path, *policy = getenv("DOTNET_ROLL_FORWARD");
    if (*version && (version_major(version) < 0 || strchr(version, '/')))
        console_fail(EXIT_BAD_INPUT, "%s: \"%s\" is no version of %s", path, version, name);
    if (version_major(version) > DOTNET_MAJOR_VERSION)
        console_fail(EXIT_BAD_INPUT, "%s: the program needs %s %s, and ilc compiles for .NET %d", path, name, version,
                     DOTNET_MAJOR_VERSION);
    rule = policy && *policy ? rule_named(policy, "DOTNET_ROLL_FORWARD") : read_rule(framework, rule);
    if (version_major(version) == DOTNET_MAJOR_VERSION)
        return (FrameworkRequest){name, version, rule, path};
    if (*version && rule == PATCH_EXACT)
        console_warn(WARNING_OTHER_VERSION, "%s: asks for exactly %s %s, and ilc compiles for .NET %d", path, name,
                     version, DOTNET_MAJOR_VERSION);
    return (FrameworkRequest){name, "", PATCH_NEWEST, path};
}

static void add_request(RuntimeConfig *config, FrameworkRequest request) {
    if (same_text(request.name, CORE_FRAMEWORK))
        config->core = request;
    else if (same_text(request.name, WEB_FRAMEWORK))
        config->web = request;
    else if (*request.name)
        console_fail(EXIT_BAD_INPUT, "%s: the framework %s is not supported", request.wanted_by, request.name);
}

RuntimeConfig runtime_config_read(Arena *arena, const Options *options, const char *path) {
    const Json *settings = json_member(json_read(arena, options, path), "runtimeOptions", KIND_OBJECT);
    RuntimeConfig config = {.core = {CORE_FRAMEWORK, "", PATCH_NEWEST, path},
                            .properties = json_member(settings, "configProperties", KIND_OBJECT)};
    // A self-contained program needs a class library at least as new as the one it holds, and brings its ASP.NET Core.
    json_each (included, json_member(settings, "includedFrameworks", KIND_ARRAY))
        add_request(&config, read_request(included, PATCH_NEWEST));
    config.web.name = NULL;

    PatchRule rule = read_rule(settings, PATCH_NEWEST);
    const Json *only = json_member(settings, "framework", KIND_OBJECT);
    if (only)
        add_request(&config, read_request(only, rule));
    json_each (framework, json_member(settings, "frameworks", KIND_ARRAY))
        add_request(&config, read_request(framework, rule));
    return config;
}
