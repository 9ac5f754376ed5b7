using System.Reflection;

namespace Ilc;

sealed class EngineAssembly : RuntimeAssembly
{
    internal EngineAssembly(LoadedModule loaded) => ManifestModule = new EngineModule(this, loaded);

    public override Module ManifestModule { get; }
}

sealed class EngineModule(EngineAssembly assembly, LoadedModule loaded) : Module
{
    internal readonly LoadedModule Loaded = loaded;

    public override Assembly Assembly => assembly;
}
