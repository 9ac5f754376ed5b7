// Scores vectors, with generic SIMD code.
#:package System.Numerics.Tensors@10.0.0
using System.Numerics.Tensors;

var random = new Random(1);
float[][] rows = [.. Enumerable.Range(0, 300).Select(_ => Enumerable.Range(0, 384).Select(_ => random.NextSingle()).ToArray())];
float[] scores = new float[rows.Length], scaled = new float[384];
long total = 0;
foreach (float[] query in rows)
{
    for (int i = 0; i < rows.Length; i++)
    {
        TensorPrimitives.MultiplyAdd(rows[i], 0.5f, query, scaled);
        scores[i] = TensorPrimitives.CosineSimilarity(scaled, query);
    }
    TensorPrimitives.SoftMax(scores, scores);
    total += TensorPrimitives.IndexOfMax(scores);
}
Console.WriteLine(total);
