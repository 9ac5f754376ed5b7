// Runs Lua on a bytecode interpreter.
#:package MoonSharp@3.0.0-beta.1
using MoonSharp.Interpreter;

const string Source = """
    local function gcd(a, b) if b == 0 then return a end return gcd(b, a % b) end
    local words, sum = {}, 0
    for i = 1, 4000 do words[#words + 1] = 'w' .. gcd(i, 360) end
    local counts = {}
    for _, w in ipairs(words) do counts[w] = (counts[w] or 0) + #w end
    for _, n in pairs(counts) do sum = sum + n end
    return sum
    """;
double total = 0;
for (int round = 0; round < 10; round++)
    total += new Script().DoString(Source).Number;
Console.WriteLine(total);
