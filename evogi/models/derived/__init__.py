"""Backward forms that nobody wrote: a forward form is traced, differentiated in reverse, and assembled to a program."""
