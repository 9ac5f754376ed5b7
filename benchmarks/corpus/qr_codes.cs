// Draws and reads QR codes.
#:package ZXing.Net@0.16.11
using ZXing;
using ZXing.Common;
using ZXing.QrCode;

long total = 0;
for (int round = 0; round < 40; round++)
{
    var bits = new QRCodeWriter().encode($"ticket {round} " + new string('x', 150), BarcodeFormat.QR_CODE, 300, 300);
    byte[] gray = new byte[300 * 300];
    for (int i = 0; i < gray.Length; i++)
        gray[i] = bits[i % 300, i / 300] ? (byte)0 : (byte)255;
    var source = new RGBLuminanceSource(gray, 300, 300, RGBLuminanceSource.BitmapFormat.Gray8);
    total += new MultiFormatReader().decode(new BinaryBitmap(new HybridBinarizer(source)))?.Text.Length ?? 0;
}
Console.WriteLine(total);
