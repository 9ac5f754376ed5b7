// Reads an assembly, and writes it again.
#:package Mono.Cecil@0.11.6
using Mono.Cecil;

long total = 0;
for (int round = 0; round < 4; round++)
{
    using var module = ModuleDefinition.ReadModule(Path.Combine(AppContext.BaseDirectory, "Mono.Cecil.dll"));
    foreach (var method in module.GetTypes().SelectMany(type => type.Methods).Where(method => method.HasBody))
        total += method.Body.Instructions.Count + method.FullName.Length;
    module.Write(new MemoryStream());
}
Console.WriteLine(total);
