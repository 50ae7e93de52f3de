"""Each module here adds subcommands. It imports the rest only when one runs, so that help is quick."""
