// The name of a switch may come from anywhere, such as a file of settings.
using System;
using System.Text;

foreach (string line in "System.Text.Encoding.EnableUnsafeUTF7Encoding=true;Shop.IsOpen=false".Split(';'))
    AppContext.SetData(line.Split('=')[0], line.Split('=')[1]);
Console.WriteLine(Encoding.GetEncoding("utf-7").WebName);
