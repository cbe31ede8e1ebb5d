from tests.engine.conftest import course

__all__ = ["course"]
