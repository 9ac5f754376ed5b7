// An override with a narrower return type opens a new slot, and later overrides of that
// slot must also fill the old one. Record cloning relies on the same rule.
using System;

class Draft { public virtual Draft Revise() => new Draft(); public virtual string Stage => "draft"; }
class Proof : Draft { public override Proof Revise() => new Proof(); public override string Stage => "proof"; }
class Print : Proof { public override Print Revise() => new Print(); public override string Stage => "print"; }
class Reprint : Print { public override Print Revise() => new Reprint(); public override string Stage => "reprint"; }

abstract record Entry(int Page);
abstract record Note(int Page, int Line) : Entry(Page);
sealed record Footnote(int Page, int Line, string Text) : Note(Page, Line);

static class Program
{
    static void Main()
    {
        // Only the root slot is ever called.
        Draft[] copies = [new Draft(), new Proof(), new Print(), new Reprint()];
        foreach (Draft copy in copies)
            Console.WriteLine(copy.Stage + " -> " + copy.Revise().Stage);

        Entry[] entries = [new Footnote(4, 18, "see above")];
        Entry moved = entries[0] with { Page = 5 };
        var note = (Footnote)moved;
        Console.WriteLine(note.Page + " " + note.Line + " " + note.Text + "; original page " + entries[0].Page);
    }
}
