from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from annotator.actions.imports import on_approved_import
        from review.actions.rounds import approve_imported

        on_approved_import(approve_imported)
