// Searches a game by recursion, behind interfaces.
#:property ImplicitUsings=enable
IPlayer[] players = [new Searcher(6), new Searcher(5), new Greedy()];
long total = 0;
for (int game = 0; game < 6; game++)
{
    var board = new Board([.. Enumerable.Repeat(4, 12)], 0);
    for (int turn = 0; turn < 40 && board.Moves().Count > 0; turn++)
        board = board.Play(players[(game + turn % 2) % 3].Choose(board));
    total += board.Lead;
}
Console.WriteLine(total);

interface IPlayer
{
    int Choose(Board board);
}

class Greedy : IPlayer
{
    public int Choose(Board board) => board.Moves().MinBy(move => board.Play(move).Lead);
}

class Searcher(int depth) : IPlayer
{
    public int Choose(Board board) => board.Moves().MinBy(move => Value(board.Play(move), depth));

    static int Value(Board board, int left)
    {
        int? best = null;
        foreach (int move in left > 0 ? board.Moves() : [])
            best = Math.Max(best ?? -99, -Value(board.Play(move), left - 1));
        return best ?? board.Lead;
    }
}

record Board(int[] Pits, int Lead)
{
    public List<int> Moves()
    {
        List<int> moves = [];
        for (int pit = 0; pit < 6; pit++)
            if (Pits[pit] > 0)
                moves.Add(pit);
        return moves;
    }

    public Board Play(int pit)
    {
        int[] next = [.. Pits[6..], .. Pits[..6]];
        int at = pit + 6;
        for (next[at] = 0; at < pit + 6 + Pits[pit];)
            next[++at % 12]++;
        int taken = next[at % 12] is 2 or 3 ? next[at % 12] : 0;
        next[at % 12] -= taken;
        return new Board(next, -Lead - taken);
    }
}
