// Hashes passwords.
#:package BCrypt.Net-Next@4.2.0
for (int round = 0; round < 4; round++)
    Console.WriteLine(BCrypt.Net.BCrypt.Verify("secret", BCrypt.Net.BCrypt.HashPassword("secret", 9)));
