"""Each module here implements the subcommand of the same name, in a function called `run`."""
