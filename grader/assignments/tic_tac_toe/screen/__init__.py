"""Reading a program's screen, whatever its decoration and wording."""
