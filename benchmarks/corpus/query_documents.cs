// Parses queries, and prints them again.
#:package GraphQL-Parser@9.5.1
using GraphQLParser;
using GraphQLParser.Visitors;

string text = string.Concat(Enumerable.Range(0, 200).Select(i =>
    $"query Q{i}($id: ID! = {i}) {{ user(id: $id, tags: [\"a\", \"b\"]) {{ name friends(first: 10) @include(if: true) {{ id ...Parts }} }} }}\n"));
long total = 0;
for (int round = 0; round < 40; round++)
    total += new SDLPrinter().Print(Parser.Parse(text)).Length;
Console.WriteLine(total);
