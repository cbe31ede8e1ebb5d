"""From the TAs' inboxes to each student's source files.

`inbox` says whose each upload is, from what `discovery` and `mail` find, and `versions` chooses one.
`upload` reads its bytes, and `opening` unpacks them with `archives` and picks the files with `sources`.
"""
