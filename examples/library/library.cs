// A lending library on MVC controllers, EF Core and SQLite. EF Core generates code for each query, and DispatchProxy a class.
using System.ComponentModel.DataAnnotations;
using System.Reflection;
using Microsoft.AspNetCore.Mvc;
using Microsoft.EntityFrameworkCore;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddControllers();
builder.Services.AddDbContext<Library>(options => options.UseSqlite(builder.Configuration.GetConnectionString("Library")));
builder.Services.AddScoped<Desk>();
builder.Services.AddScoped(services => Logged<IDesk>.Around(services.GetRequiredService<Desk>(), services.GetRequiredService<ILogger<Desk>>()));

var app = builder.Build();
using (var scope = app.Services.CreateScope())
    scope.ServiceProvider.GetRequiredService<Library>().Database.EnsureCreated();
app.MapControllers();
app.Run();

public class Book
{
    public int Id { get; set; }
    public required string Title { get; set; }
    public List<Loan> Loans { get; } = [];
}

public class Loan
{
    public int Id { get; set; }
    public required string Reader { get; set; }
}

public class Library(DbContextOptions<Library> options) : DbContext(options)
{
    public DbSet<Book> Books => Set<Book>();
}

public record NewBook([Required, StringLength(200)] string Title);

public record Listing(int Id, string Title, int Loans);

[ApiController, Route("books")]
public class BooksController(Library library, IDesk desk) : ControllerBase
{
    [HttpGet]
    public Task<List<Listing>> MostLent(int top = 10) =>
        library.Books.OrderByDescending(book => book.Loans.Count).ThenBy(book => book.Id).Take(top)
            .Select(book => new Listing(book.Id, book.Title, book.Loans.Count)).ToListAsync();

    [HttpPost]
    public async Task<Listing> Add(NewBook given)
    {
        Book book = library.Books.Add(new Book { Title = given.Title }).Entity;
        await library.SaveChangesAsync();
        return new Listing(book.Id, book.Title, 0);
    }

    [HttpPost("{id:int}/loans/{reader}")]
    public async Task<IActionResult> Lend(int id, string reader) => await desk.Lend(id, reader) ? NoContent() : NotFound();
}

public interface IDesk
{
    Task<bool> Lend(int bookId, string reader);
}

class Desk(Library library) : IDesk
{
    public async Task<bool> Lend(int bookId, string reader)
    {
        if (await library.Books.FindAsync(bookId) is not { } book)
            return false;
        book.Loans.Add(new Loan { Reader = reader });
        await library.SaveChangesAsync();
        return true;
    }
}

/// <summary>Logs each call of an interface, and passes it on.</summary>
class Logged<T> : DispatchProxy where T : class
{
    T target = null!;
    ILogger log = null!;

    public static T Around(T target, ILogger log)
    {
        T proxy = Create<T, Logged<T>>();
        var self = (Logged<T>)(object)proxy;
        (self.target, self.log) = (target, log);
        return proxy;
    }

    protected override object? Invoke(MethodInfo? method, object?[]? arguments)
    {
        log.LogInformation("{Method}({Arguments})", method!.Name, arguments);
        return method.Invoke(target, arguments);
    }
}
