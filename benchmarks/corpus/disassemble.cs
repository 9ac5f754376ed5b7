// Disassembles random bytes.
#:package Iced@1.22.0
using Iced.Intel;

byte[] code = new byte[1 << 20];
new Random(1).NextBytes(code);
var decoder = Decoder.Create(64, code);
var formatter = new NasmFormatter();
var output = new StringOutput();
var facts = new InstructionInfoFactory();
long total = 0;
while (decoder.IP < (ulong)code.Length - 16)
{
    decoder.Decode(out var instruction);
    formatter.Format(instruction, output);
    total += output.ToStringAndReset().Length + (int)facts.GetInfo(instruction).Op0Access;
}
Console.WriteLine(total);
