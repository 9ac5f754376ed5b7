// Filters a signal, and extracts its features.
#:package NWaves@0.9.6
using NWaves.FeatureExtractors;
using NWaves.FeatureExtractors.Options;
using NWaves.Filters.Butterworth;
using NWaves.Operations;
using NWaves.Signals;

var signal = new DiscreteSignal(16000, Enumerable.Range(0, 160_000).Select(i => MathF.Sin(i * i * 1e-6f)));
long total = 0;
for (int round = 0; round < 3; round++)
{
    var filtered = Operation.Resample(new LowPassFilter(0.2, 6).ApplyTo(signal), 8000);
    total += new MfccExtractor(new MfccOptions { SamplingRate = 8000, FeatureCount = 13 }).ComputeFrom(filtered).Count;
}
Console.WriteLine(total);
