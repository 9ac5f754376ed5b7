// Checks the class library's serializers where they reflect on types of their own: a table's schema, which comes from
// TypeDescriptor, and the entries of a data contract's dictionary.
using System;
using System.Collections.Generic;
using System.Data;
using System.IO;
using System.Runtime.Serialization;

var table = new DataTable("parts") { CaseSensitive = true };
table.Columns.Add("count", typeof(int)).Caption = "How many";
table.Rows.Add(3);
var xml = new StringWriter();
table.WriteXml(xml, XmlWriteMode.WriteSchema);
var copy = new DataTable();
copy.ReadXml(new StringReader(xml.ToString()));
Console.WriteLine($"{copy.CaseSensitive} {copy.Columns[0].Caption} {copy.Rows[0][0]}");

var serializer = new DataContractSerializer(typeof(Stock));
var stream = new MemoryStream();
serializer.WriteObject(stream, new Stock { Counts = new() { ["bolt"] = 7 } });
stream.Position = 0;
Console.WriteLine(((Stock)serializer.ReadObject(stream)).Counts["bolt"]);

[DataContract]
class Stock
{
    [DataMember]
    public Dictionary<string, int> Counts { get; set; }
}
