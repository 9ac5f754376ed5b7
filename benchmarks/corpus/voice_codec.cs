// Encodes and decodes sound as Opus.
#:package Concentus@2.2.3
using Concentus;
using Concentus.Enums;

OpusCodecFactory.AttemptToUseNativeLibrary = false;
var encoder = OpusCodecFactory.CreateEncoder(48000, 1, OpusApplication.OPUS_APPLICATION_AUDIO);
var decoder = OpusCodecFactory.CreateDecoder(48000, 1);
short[] frame = new short[960];
byte[] packet = new byte[1275];
long total = 0;
for (int round = 0; round < 300; round++)
{
    for (int i = 0; i < frame.Length; i++)
        frame[i] = (short)(9000 * Math.Sin(i * (0.02 + round * 0.001)));
    int size = encoder.Encode(frame, frame.Length, packet, packet.Length);
    total += decoder.Decode(packet.AsSpan(0, size), frame, frame.Length);
}
Console.WriteLine(total);
