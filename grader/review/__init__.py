"""The local web page on which TAs mark, comment, settle and patch."""
