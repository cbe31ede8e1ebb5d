"""One module a language: how to build and start a submission."""
