// The first argument names the assembly's file, also in a program that carries no reflection metadata.
using System;
using System.IO;

string path = Environment.GetCommandLineArgs()[0];
Console.WriteLine(path == AppContext.BaseDirectory + "first_argument.dll");
Console.WriteLine(File.GetLastWriteTimeUtc(path).Year > 1601);
Console.WriteLine(File.ReadAllBytes(path).Length > 0);
