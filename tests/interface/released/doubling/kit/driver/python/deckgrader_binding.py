from deckgrader_calls import load, serve, watch


class Binding:
    def __init__(self):
        self.module = load("double")

    def double(self, n):
        watch("double", lambda: self.module.double(n), (n,))


serve(Binding)
