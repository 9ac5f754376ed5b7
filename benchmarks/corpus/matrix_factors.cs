// Factors matrices, and transforms signals.
#:package MathNet.Numerics@5.0.0
using System.Numerics;
using MathNet.Numerics;
using MathNet.Numerics.IntegralTransforms;
using MathNet.Numerics.LinearAlgebra;
using MathNet.Numerics.Statistics;

Control.UseSingleThread();
double total = 0;
for (int round = 0; round < 10; round++)
{
    var matrix = Matrix<double>.Build.Random(80, 80, round);
    total += (matrix * matrix.Inverse()).Trace() + matrix.QR().Determinant + matrix.Svd().L2Norm;
    Complex[] signal = [.. Enumerable.Range(0, 8192).Select(i => new Complex(SpecialFunctions.Erf(i / 4000.0), 0))];
    Fourier.Forward(signal);
    total += signal.Select(x => x.Magnitude).Median();
}
Console.WriteLine(total > 0);
