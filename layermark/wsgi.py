"""The WSGI application."""

from django.core.wsgi import get_wsgi_application

import layermark.celery  # noqa: F401  Tasks are queued through this app.

application = get_wsgi_application()
