// Sums fractions of big integers.
#:property ImplicitUsings=enable
using System.Numerics;

long total = 0;
for (int round = 0; round < 10; round++)
{
    BigInteger top = 0, bottom = 1;
    for (int k = 1; k < 1200; k++)
    {
        (top, bottom) = (top * k + bottom, bottom * k);
        BigInteger common = BigInteger.GreatestCommonDivisor(top, bottom);
        (top, bottom) = (top / common, bottom / common);
    }
    total += top.ToString().Length;
}
Console.WriteLine(total);
