// Indexes and searches text.
#:package Lucene.Net@4.8.0-beta00018
#:package Lucene.Net.Analysis.Common@4.8.0-beta00018
using Lucene.Net.Analysis.Standard;
using Lucene.Net.Documents;
using Lucene.Net.Index;
using Lucene.Net.Search;
using Lucene.Net.Store;
using Lucene.Net.Util;

var random = new Random(1);
using var folder = new RAMDirectory();
using (var writer = new IndexWriter(folder, new IndexWriterConfig(LuceneVersion.LUCENE_48, new StandardAnalyzer(LuceneVersion.LUCENE_48))))
    for (int i = 0; i < 3000; i++)
    {
        string body = string.Join(' ', Enumerable.Range(0, 60).Select(_ => "w" + random.Next(random.Next(1, 900))));
        writer.AddDocument(new Document { new TextField("body", body, Field.Store.YES) });
    }
var searcher = new IndexSearcher(DirectoryReader.Open(folder));
long total = 0;
for (int i = 0; i < 900; i++)
    total += searcher.Search(new BooleanQuery {
        { new TermQuery(new Term("body", "w" + i % 40)), Occur.MUST }, { new TermQuery(new Term("body", "w" + i)), Occur.SHOULD } }, 10).TotalHits;
Console.WriteLine(total);
