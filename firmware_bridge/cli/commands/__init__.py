"""One module for each subcommand, with a `command` that is imported only when it is used."""
