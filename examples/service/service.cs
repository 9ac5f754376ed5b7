// A small web service on ASP.NET Core. Its routing, dependency injection and JSON all work by reflection.
using System.Collections.Concurrent;

var builder = WebApplication.CreateSlimBuilder(args);
builder.Services.AddSingleton<Notebook>();

var app = builder.Build();
app.MapGet("/notes", (Notebook notes) => notes.All);
app.MapGet("/notes/{id:int}", (int id, Notebook notes) => notes.Find(id) is { } note ? Results.Ok(note) : Results.NotFound());
app.MapPost("/notes", (Draft draft, Notebook notes) =>
{
    Note note = notes.Add(draft);
    return Results.Created($"/notes/{note.Id}", note);
});
app.Run();

record Draft(string Text);

record Note(int Id, string Text);

class Notebook
{
    readonly ConcurrentDictionary<int, Note> notes = new();
    int lastId;

    public List<Note> All => [.. notes.Values.OrderBy(note => note.Id)];

    public Note? Find(int id) => notes.GetValueOrDefault(id);

    public Note Add(Draft draft)
    {
        int id = Interlocked.Increment(ref lastId);
        return notes[id] = new Note(id, draft.Text);
    }
}
