"""One module per subcommand of `pushback`, each with a `main`."""
