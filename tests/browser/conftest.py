from tests.editing import edit, warm_context, warm_page

__all__ = ["edit", "warm_context", "warm_page"]
