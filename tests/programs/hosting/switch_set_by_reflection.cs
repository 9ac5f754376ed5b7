// Libraries for old frameworks reach AppContext by reflection.
using System;
using System.Text;

Type.GetType("System.AppContext").GetMethod("SetSwitch").Invoke(null, ["System.Text.Encoding.EnableUnsafeUTF7Encoding", true]);
Console.WriteLine(Encoding.GetEncoding("utf-7").WebName);
