from tests.editing import edit

__all__ = ["edit"]
